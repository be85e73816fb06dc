// Chooses a grid of cells and sorts the particles into it.
#include "cell_list.hpp"

#include "../text.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>

namespace custom_force {
namespace {

void validate(const configuration& system, double cutoff) {
  if (!(cutoff > 0) || !std::isfinite(cutoff)) {
    throw input_error("the cutoff must be a positive number, not " + to_text(cutoff));
  }
  if (system.is_skewed) {
    throw input_error("pair forces need a rectangular box, with its edges along x, y and z");
  }
  if (system.positions.size() >= INT_MAX) {
    throw input_error("there are more than " + std::to_string(INT_MAX - 1) + " particles");
  }
  for (int axis = 0; axis < 3; ++axis) {
    const double period = system.box[axis];
    if (!(period >= 0) || !std::isfinite(period)) {
      throw input_error("a box length must be a positive number, not " + to_text(period));
    }
    if (period > 0 && cutoff > period / 2) {
      throw input_error("the cutoff, " + to_text(cutoff) + ", is above half the box, which is " +
                        to_text(period) + " long in " + "xyz"[axis] + "; use at most " +
                        to_text(period / 2));
    }
    for (const vector3& position : system.positions) {
      if (!std::isfinite(position[axis])) {
        throw input_error("a particle's position is not finite");
      }
    }
  }
}

/// The least r2 whose root is not below the cutoff, so that `r2 <` decides exactly as `r <` does.
double square_of_cutoff(double cutoff) {
  double square = cutoff * cutoff;
  if (!std::isfinite(square)) {
    return square;
  }
  while (std::sqrt(square) >= cutoff) {
    square = std::nextafter(square, 0);
  }
  while (std::sqrt(square) < cutoff) {
    square = std::nextafter(square, INFINITY);
  }
  return square;
}

struct extent {
  double start = 0;
  double length = 0;
};

/// Moves the coordinates on one axis into one period. The period starts at the lowest of them, so
/// particles that already lie in one box keep their exact values, wherever its origin is.
extent gather(std::vector<vector3>& positions, int axis, double period) {
  double low = INFINITY;
  double high = -INFINITY;
  for (vector3& position : positions) {
    if (period > 0) {
      position[axis] = std::fmod(position[axis], period);
    }
    low = std::min(low, position[axis]);
    high = std::max(high, position[axis]);
  }
  if (period == 0) {
    return {low, high - low};
  }
  for (vector3& position : positions) {
    if (position[axis] - low >= period) {
      position[axis] -= period;
    }
  }
  return {low, period};
}

/// As many cells as fit, but in a dilute system no more than there are particles.
std::array<int, 3> count_cells(const std::array<extent, 3>& extents, double cutoff,
                               std::size_t particles) {
  const double most = std::max<double>(1, static_cast<double>(particles));
  // The margin keeps rounding from putting two neighbours two cells apart.
  const double width = cutoff * (1 + 1e-6);
  std::array<double, 3> cells{};
  for (int axis = 0; axis < 3; ++axis) {
    const double length = extents[axis].length;
    cells[axis] = std::isfinite(length) ? std::clamp(std::floor(length / width), 1.0, most) : 1;
  }
  while (cells[0] * cells[1] * cells[2] > most) {
    double& largest = *std::ranges::max_element(cells);
    largest = std::floor(largest * 0.9);
  }
  return {static_cast<int>(cells[0]), static_cast<int>(cells[1]), static_cast<int>(cells[2])};
}

} // namespace

cell_list build_cell_list(const configuration& system, double cutoff) {
  validate(system, cutoff);
  std::vector<vector3> positions = system.positions;
  std::array<extent, 3> extents;
  for (int axis = 0; axis < 3; ++axis) {
    extents[axis] = gather(positions, axis, system.box[axis]);
  }
  const std::array<int, 3> cells = count_cells(extents, cutoff, positions.size());
  const auto cell_of = [&](const vector3& position) {
    int cell = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const auto [start, length] = extents[axis];
      const double place = cells[axis] == 1 ? 0 : (position[axis] - start) / length * cells[axis];
      cell = cell * cells[axis] + std::clamp(static_cast<int>(place), 0, cells[axis] - 1);
    }
    return cell;
  };

  cell_list list;
  list.grid = {{cells[0], system.box[0]},
               {cells[1], system.box[1]},
               {cells[2], system.box[2]},
               square_of_cutoff(cutoff)};
  list.cell_starts.resize(cells[0] * cells[1] * cells[2] + 1);
  for (const vector3& position : positions) {
    ++list.cell_starts[cell_of(position) + 1];
  }
  std::partial_sum(list.cell_starts.begin(), list.cell_starts.end(), list.cell_starts.begin());

  std::vector<int> next_slot = list.cell_starts;
  list.particles.resize(positions.size());
  list.original_index.resize(positions.size());
  for (int index = 0; const vector3& position : positions) {
    const int cell = cell_of(position);
    const int slot = next_slot[cell]++;
    list.particles[slot] = {position[0], position[1], position[2], cell};
    list.original_index[slot] = index++;
  }
  return list;
}

std::uint64_t count_pairs(const cell_list& list) {
  double pairs = 0;
  for (int i = 0; i < static_cast<int>(list.particles.size()); ++i) {
    pairs += sum_pairs(i, list.grid, list.particles.data(), list.cell_starts.data(),
                       [](double, double&) { return 1.0; })
                 .energy;
  }
  return static_cast<std::uint64_t>(pairs);
}

} // namespace custom_force
