// Sorts particles into cells, so that finding neighbours takes time in proportion to their number.
#pragma once

#include "configuration.hpp"
#include "pair_loop.hpp"

#include <cstdint>

namespace custom_force {

struct cell_list {
  cell_grid grid{};
  std::vector<binned_particle> particles; ///< In the order of their cells, moved into one period.
  std::vector<int> cell_starts;           ///< Each cell's first particle, then the particle count.
};

/// Throws `input_error` unless the cutoff is at most half of the box.
cell_list build_cell_list(const configuration& system, double cutoff);

/// The number of pairs nearer than the cutoff.
std::uint64_t count_pairs(const cell_list& list);

} // namespace custom_force
