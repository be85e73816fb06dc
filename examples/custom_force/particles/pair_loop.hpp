// The loop over one particle's neighbours, in plain C++ that any device can run.
#pragma once

#include <type_traits>

namespace custom_force {

/// The force on a particle and its share of the energy.
struct alignas(32) particle_result {
  double x, y, z, energy;
};

struct alignas(32) binned_particle {
  double x, y, z;
  int cell;
  int index; ///< In the file.
};

struct cell_axis {
  int cells;
  bool is_periodic;
  double x, y, z; ///< The box's edge.

  struct neighbour {
    int cell;     ///< Negative beyond an open end.
    double image; ///< -1, 0 or 1 edges away.
  };

  constexpr neighbour wrap(int cell) const {
    if (cell >= 0 && cell < cells) {
      return {cell, 0};
    }
    if (!is_periodic) {
      return {-1, 0};
    }
    return cell < 0 ? neighbour{cells - 1, -1} : neighbour{0, 1};
  }
};

/// Cells at least as wide as the cutoff, along the box's edges, numbered with the first varying
/// fastest.
struct cell_grid {
  cell_axis x, y, z;
  double cutoff_squared;
};

/// Sums over the particles within the cutoff of particle `i`. `pair(r2, slope)` returns a pair's
/// energy and sets its derivative by r2. It gets the other particle's place too, if it takes one.
///
/// An axis of one or two cells meets a cell more than once, but each time as another periodic
/// image, and at most one image is nearer than half the box. The shift is added last so that
/// rounding cannot let two images in, nor treat i and j differently.
template <typename Pair>
constexpr particle_result sum_pairs(int i, const cell_grid& grid, const binned_particle* particles,
                                    const int* cell_starts, const Pair& pair) {
  const binned_particle self = particles[i];
  const int home_x = self.cell % grid.x.cells;
  const int home_y = self.cell / grid.x.cells % grid.y.cells;
  const int home_z = self.cell / grid.x.cells / grid.y.cells;
  particle_result sum{};
  for (int offset = 0; offset < 27; ++offset) {
    const cell_axis::neighbour x = grid.x.wrap(home_x + offset % 3 - 1);
    const cell_axis::neighbour y = grid.y.wrap(home_y + offset / 3 % 3 - 1);
    const cell_axis::neighbour z = grid.z.wrap(home_z + offset / 9 - 1);
    if (x.cell < 0 || y.cell < 0 || z.cell < 0) {
      continue;
    }
    const int cell = (z.cell * grid.y.cells + y.cell) * grid.x.cells + x.cell;
    const double shift_x = x.image * grid.x.x + y.image * grid.y.x + z.image * grid.z.x;
    const double shift_y = x.image * grid.x.y + y.image * grid.y.y + z.image * grid.z.y;
    const double shift_z = x.image * grid.x.z + y.image * grid.y.z + z.image * grid.z.z;
    for (int j = cell_starts[cell], end = cell_starts[cell + 1]; j < end; ++j) {
      const double dx = (particles[j].x - self.x) + shift_x;
      const double dy = (particles[j].y - self.y) + shift_y;
      const double dz = (particles[j].z - self.z) + shift_z;
      const double r2 = dx * dx + dy * dy + dz * dz;
      if (r2 < grid.cutoff_squared && j != i) {
        double slope = 0;
        if constexpr (std::is_invocable_v<Pair, double, double&, int>) {
          sum.energy += pair(r2, slope, j);
        } else {
          sum.energy += pair(r2, slope);
        }
        sum.x += slope * dx;
        sum.y += slope * dy;
        sum.z += slope * dz;
      }
    }
  }
  return {2 * sum.x, 2 * sum.y, 2 * sum.z, sum.energy / 2};
}

} // namespace custom_force
