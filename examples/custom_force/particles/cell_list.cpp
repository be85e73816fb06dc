// Chooses a grid of cells and sorts the particles into it.
#include "cell_list.hpp"

#include "../text.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>

namespace custom_force {
namespace {

void validate(const std::vector<vector3>& positions) {
  if (positions.size() >= INT_MAX) {
    throw input_error("there are more than " + std::to_string(INT_MAX - 1) + " particles");
  }
  for (const vector3& position : positions) {
    if (!std::ranges::all_of(position, [](double part) { return std::isfinite(part); })) {
      throw input_error("a particle's position is not finite");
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

void move_back(vector3& position, double count, const vector3& edge) {
  for (int i = 0; i < 3; ++i) {
    position[i] = std::fma(-count, edge[i], position[i]);
  }
}

/// Moves a position to less than one period from the origin. In a rectangular box that is exact.
void bring_near(vector3& position, const box_axis& axis) {
  if (std::ranges::count(axis.edge, 0) == 2 && std::ranges::count(axis.normal, 0) == 2) {
    const auto along = std::ranges::find_if(axis.edge, [](double part) { return part != 0; });
    double& coordinate = position[along - axis.edge.begin()];
    coordinate = std::fmod(coordinate, axis.period);
    return;
  }
  // Farther out, rounding would move a particle by more than the cells' margin.
  constexpr double most_periods = 1e6;
  const double count = std::trunc(dot(position, axis.normal) / axis.period);
  if (!(std::abs(count) <= most_periods)) {
    throw input_error("a particle lies more than a million periods outside a triclinic box");
  }
  move_back(position, count, axis.edge);
}

/// Moves the positions into one period of an axis. The period starts at the lowest of them, so
/// particles that already lie in one box keep their exact values, wherever its origin is.
extent gather(std::vector<vector3>& positions, const box_axis& axis) {
  double low = INFINITY;
  double high = -INFINITY;
  for (vector3& position : positions) {
    if (axis.period > 0) {
      bring_near(position, axis);
    }
    low = std::min(low, dot(position, axis.normal));
    high = std::max(high, dot(position, axis.normal));
  }
  if (axis.period == 0) {
    return {low, high - low};
  }
  for (vector3& position : positions) {
    if (dot(position, axis.normal) - low >= axis.period) {
      move_back(position, 1, axis.edge);
    }
  }
  return {low, axis.period};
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
  const box_axes axes = axes_for_cutoff(system.box, cutoff);
  validate(system.positions);
  std::vector<vector3> positions = system.positions;
  std::array<extent, 3> extents;
  for (int axis = 0; axis < 3; ++axis) {
    extents[axis] = gather(positions, axes[axis]);
  }
  const std::array<int, 3> cells = count_cells(extents, cutoff, positions.size());
  const auto cell_of = [&](const vector3& position) {
    int cell = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const auto [start, length] = extents[axis];
      const double place =
          cells[axis] == 1 ? 0 : (dot(position, axes[axis].normal) - start) / length * cells[axis];
      cell = cell * cells[axis] + std::clamp(static_cast<int>(place), 0, cells[axis] - 1);
    }
    return cell;
  };

  cell_list list;
  const auto grid_axis = [&](int axis) {
    const auto [x, y, z] = axes[axis].edge;
    return cell_axis{cells[axis], axes[axis].period > 0, x, y, z};
  };
  list.grid = {grid_axis(0), grid_axis(1), grid_axis(2), square_of_cutoff(cutoff)};
  list.cell_starts.resize(cells[0] * cells[1] * cells[2] + 1);
  for (const vector3& position : positions) {
    ++list.cell_starts[cell_of(position) + 1];
  }
  std::partial_sum(list.cell_starts.begin(), list.cell_starts.end(), list.cell_starts.begin());

  std::vector<int> next_slot = list.cell_starts;
  list.particles.resize(positions.size());
  for (int index = 0; const vector3& position : positions) {
    const int cell = cell_of(position);
    const int slot = next_slot[cell]++;
    list.particles[slot] = {position[0], position[1], position[2], cell, index++};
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
