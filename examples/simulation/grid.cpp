// Chooses the numbers of cells from the particles' mean density, and searches a bond's images.
#include "grid.hpp"

#include <algorithm>
#include <cmath>

namespace simulation {
namespace {

/// Particles are not sorted by height within a cell, so cells must be much thinner than clusters.
constexpr double particles_per_cell = 1;

} // namespace

void cut_grid(view& target, const custom_force::box_axes& axes,
              const std::vector<custom_force::vector3>& positions, int cluster_size) {
  custom_force::vector3 lengths;
  for (int k = 0; k < 3; ++k) {
    const auto& [edge, normal, period] = axes[k];
    grid_axis& axis = target.axes[k];
    std::ranges::copy(edge, axis.edge);
    std::ranges::copy(normal, axis.normal);
    const auto along = [&](const auto& position) { return custom_force::dot(position, normal); };
    const auto [low, high] = std::ranges::minmax(positions, {}, along);
    axis.inverse_period = period > 0 ? 1 / period : 0;
    axis.start = period > 0 ? 0 : along(low);
    lengths[k] = period > 0 ? period : std::max(along(high) - along(low), target.cutoff);
  }
  // A cluster is as near to a cube as the box allows.
  const auto count = static_cast<double>(positions.size());
  const double clusters = std::max(1.0, count / cluster_size);
  const double side = std::cbrt(lengths[0] * lengths[1] * lengths[2] / clusters);
  double cells = 1;
  for (int k = 0; k < 3; ++k) {
    const double wanted =
        k < 2 ? std::fmin(lengths[k] / side, clusters / cells) : count / particles_per_cell / cells;
    grid_axis& axis = target.axes[k];
    axis.cells = static_cast<int>(std::max(1.0, std::round(wanted)));
    axis.cells_per_length = axis.cells / lengths[k];
    cells *= axis.cells;
  }
}

custom_force::vector3 nearest_shift(const custom_force::box_axes& axes,
                                    const custom_force::vector3& from,
                                    const custom_force::vector3& to) {
  using custom_force::dot, custom_force::vector3;
  const vector3 direct{to[0] - from[0], to[1] - from[1], to[2] - from[2]};
  vector3 best{};
  double least = INFINITY;
  // The edges are the lattice's shortest, so rounding is off by at most one of each.
  for (int image = 0; image < 27; ++image) {
    vector3 shift{};
    for (int digits = image; const auto& [edge, normal, period] : axes) {
      const double count =
          period > 0 ? digits % 3 - 1 - std::round(dot(direct, normal) / period) : 0;
      shift = {shift[0] + count * edge[0], shift[1] + count * edge[1], shift[2] + count * edge[2]};
      digits /= 3;
    }
    const vector3 offset{direct[0] + shift[0], direct[1] + shift[1], direct[2] + shift[2]};
    if (dot(offset, offset) < least) {
      least = dot(offset, offset);
      best = shift;
    }
  }
  return best;
}

} // namespace simulation
