// Builds the neighbour lists. Every step launches these kernels in order, and they return at once
// unless a particle has left its skin.
//
// The particles are sorted into columns, and along each column, so that a run of them is a compact
// cluster. A cluster has one list, so the pair kernel reads each neighbour once for all its
// members.
#pragma once

#include "common.hpp"

namespace simulation {

inline bool is_rebuilding(const view& system) {
  return system.status->lists_are_stale != 0 && system.status->runaway == 0;
}

inline int column_count(const view& system) { return system.axes[0].cells * system.axes[1].cells; }

/// The cell that holds a place along the normal, of those from `low` to `high`.
inline int cell_along(const grid_axis& axis, double place, int low, int high) {
  const double cell = sycl::floor((place - axis.start) * axis.cells_per_length);
  return cell > low ? static_cast<int>(cell < high ? cell : high) : low;
}

/// The first slot of a cell. `slice` may be one past the column's last.
inline int first_slot(const view& system, int column, int slice) {
  return system.column_starts[column] +
         system.cell_starts[column * (system.axes[2].cells + 1) + slice];
}

KILN_KERNEL void count_cells(view system) {
  const int i = global_id(), n = system.particles;
  if (!is_rebuilding(system) || i >= n) {
    return;
  }
  double at[3];
  for (int k = 0; k < 3; ++k) {
    at[k] = system.anchors[k * n + i] = system.positions[k * n + i];
  }
#pragma unroll
  for (const grid_axis& axis : system.axes) {
    const double periods = sycl::floor(dot(at, axis.normal) * axis.inverse_period);
    for (int k = 0; k < 3; ++k) {
      at[k] -= periods * axis.edge[k];
    }
  }
  int cell = 0;
#pragma unroll
  for (int k = 0; k < 3; ++k) {
    const grid_axis& axis = system.axes[k];
    system.offsets[k * n + i] = at[k] - system.positions[k * n + i];
    cell = cell * axis.cells + cell_along(axis, dot(at, axis.normal), 0, axis.cells - 1);
  }
  system.cell_of[i] = cell;
  system.slot_of[i] = atomic_int(system.cell_counts[cell])++;
}

KILN_KERNEL void sum_columns(view system) {
  const int column = global_id(), slices = system.axes[2].cells;
  if (!is_rebuilding(system) || column >= column_count(system)) {
    return;
  }
  int* starts = system.cell_starts + column * (slices + 1);
  int sum = starts[0] = 0;
  for (int slice = 0; slice < slices; ++slice) {
    starts[slice + 1] = sum += system.cell_counts[column * slices + slice];
    system.cell_counts[column * slices + slice] = 0;
  }
}

KILN_KERNEL void place_columns(view system) {
  if (!is_rebuilding(system)) {
    return;
  }
  const int slices = system.axes[2].cells;
  int clusters = 0;
  for (int column = 0; column < column_count(system); ++column) {
    system.column_starts[column] = clusters * cluster_size;
    const int count = system.cell_starts[column * (slices + 1) + slices];
    clusters += (count + cluster_size - 1) / cluster_size;
  }
  system.status->clusters = clusters;
  ++system.status->rebuilds;
}

KILN_KERNEL void gather_cells(view system) {
  const int i = global_id(), slices = system.axes[2].cells;
  if (is_rebuilding(system) && i < system.particles) {
    const int cell = system.cell_of[i];
    system.arrivals[first_slot(system, cell / slices, cell % slices) + system.slot_of[i]] = i;
  }
}

/// Orders each cell as the file does, whatever order its particles arrived in.
KILN_KERNEL void fill_slots(view system) {
  const int i = global_id(), n = system.particles, slices = system.axes[2].cells;
  if (!is_rebuilding(system) || i >= n) {
    return;
  }
  const int column = system.cell_of[i] / slices, slice = system.cell_of[i] % slices;
  int slot = first_slot(system, column, slice);
  for (int other = slot, end = first_slot(system, column, slice + 1); other < end; ++other) {
    slot += system.arrivals[other] < i ? 1 : 0;
  }
  system.slot_of[i] = slot;
  if (slot % cluster_size == 0) {
    system.list_lengths[slot / cluster_size] = 0;
  }
  bead own{.particle = i};
  for (int k = 0; k < 3; ++k) {
    own.at[k] = system.positions[k * n + i] + system.offsets[k * n + i];
  }
  beads_of(system)[slot] = own;
  for (int k = 0; k < pair_columns; ++k) {
    static_cast<real*>(system.bead_rows)[slot * pair_columns + k] =
        system.pair_rows[i * pair_columns + k];
  }
  if (slot + 1 == first_slot(system, column, slices)) {
    for (own.particle = -1; ++slot % cluster_size != 0;) {
      beads_of(system)[slot] = own;
    }
  }
}

/// Cells along one axis, numbered on through the periodic images from the farthest one back.
struct cell_range {
  int first, last;
};

inline cell_range cells_near(const view& system, const grid_axis& axis, const bead* members) {
  double low = dot(members[0].at, axis.normal), high = low;
  for (int m = 1; m < cluster_size; ++m) {
    const double place = dot(members[m].at, axis.normal);
    low = place < low ? place : low;
    high = place > high ? place : high;
  }
  const double reach = system.cutoff + system.skin;
  const int home = farthest_image * axis.cells;
  const int beyond = axis.inverse_period > 0 ? home : 0;
  return {home + cell_along(axis, low - reach, -beyond, axis.cells - 1 + beyond),
          home + cell_along(axis, high + reach, -beyond, axis.cells - 1 + beyond)};
}

/// Lists one image of the particle in `slot`, if it is near a member that it is not bonded to.
inline void try_neighbour(const view& system, int slot, int image, unsigned real_members) {
  const int cluster = cluster_id();
  const bead* members = beads_of(system) + cluster * cluster_size;
  const bead other = beads_of(system)[slot];
  const real* shift = image_shifts + 3 * image;
  const real at[] = {other.at[0] + shift[0], other.at[1] + shift[1], other.at[2] + shift[2]};
  const real reach = system.cutoff + system.skin;
  unsigned near = 0;
#pragma unroll
  for (int m = 0; m < cluster_size; ++m) {
    const real d[] = {at[0] - members[m].at[0], at[1] - members[m].at[1], at[2] - members[m].at[2]};
    near |= dot(d, d) < reach * reach ? 1U << m : 0;
  }
  near &= real_members;
  if (near == 0) {
    return;
  }
  const auto leave_out = [&](int place) {
    near &= place / cluster_size == cluster ? ~(1U << place % cluster_size) : ~0U;
  };
  leave_out(slot);
  for (int b = system.bond_starts[other.particle]; b < system.bond_starts[other.particle + 1];
       ++b) {
    leave_out(system.slot_of[system.bond_partners[b]]);
  }
  const int entry = atomic_int(system.list_lengths[cluster])++;
  if (entry < system.list_capacity) {
    system.lists[std::size_t(cluster) * system.list_capacity + entry] = {
        unsigned(slot) << image_bits | image, near};
  }
}

/// A work-group for each cluster. Its items share out the candidates.
KILN_KERNEL void list_neighbours(view system) {
  if (!is_rebuilding(system) || cluster_id() >= system.status->clusters) {
    return;
  }
  const bead* members = beads_of(system) + cluster_id() * cluster_size;
  unsigned real_members = 0;
  for (int m = 0; m < cluster_size; ++m) {
    real_members |= members[m].particle >= 0 ? 1U << m : 0;
  }
  const int rows = system.axes[0].cells, files = system.axes[1].cells;
  const int slices = system.axes[2].cells;
  const cell_range xs = cells_near(system, system.axes[0], members);
  const cell_range ys = cells_near(system, system.axes[1], members);
  const cell_range zs = cells_near(system, system.axes[2], members);
  for (int x = xs.first; x <= xs.last; ++x) {
    for (int y = ys.first; y <= ys.last; ++y) {
      const int column = x % rows * files + y % files;
      for (int z = zs.first / slices; z <= zs.last / slices; ++z) {
        const int image = (x / rows * images_per_axis + y / files) * images_per_axis + z;
        const int begin = first_slot(system, column, sycl::max(zs.first - z * slices, 0));
        const int end = first_slot(system, column, sycl::min(zs.last + 1 - z * slices, slices));
        for (int base = begin; base < end; base += cluster_size) {
          if (base + member_id() < end) {
            try_neighbour(system, base + member_id(), image, real_members);
          }
        }
      }
    }
  }
}

} // namespace simulation
