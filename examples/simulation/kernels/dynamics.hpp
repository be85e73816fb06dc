// The forces, and velocity Verlet around them. Each work-item sums the force on one particle, so a
// pair or a bond is computed at both of its ends and needs no atomics.
#pragma once

#include "common.hpp"

namespace simulation {

/// Half a kick, and the drift.
KILN_KERNEL void begin_step(view system) {
  const int i = global_id(), n = system.particles;
  if (i >= n) {
    return;
  }
  const double kick = 0.5 * system.time_step * system.inverse_masses[i];
  double at[3], step[3];
  for (int k = 0; k < 3; ++k) {
    step[k] = system.time_step * (system.velocities[k * n + i] += kick * system.forces[k * n + i]);
    at[k] = system.positions[k * n + i] += step[k];
  }
  if (!(dot(step, step) < (has_pair ? system.cutoff * system.cutoff : HUGE_VAL))) {
    atomic_int(system.status->runaway).fetch_max(i + 1);
  }
  if constexpr (has_pair) {
    double strayed[3];
    for (int k = 0; k < 3; ++k) {
      strayed[k] = at[k] - system.anchors[k * n + i];
      beads_of(system)[system.slot_of[i]].at[k] = at[k] + system.offsets[k * n + i];
    }
    if (dot(strayed, strayed) > 0.25 * system.skin * system.skin) {
      atomic_int(system.status->lists_are_stale).fetch_max(1);
    }
  }
}

/// A work-group for each cluster, and an item for each member.
KILN_KERNEL void sum_pairs(view system) {
  const int cluster = cluster_id(), slot = global_id();
  if (cluster >= system.status->clusters) {
    return;
  }
  const real* rows = static_cast<const real*>(system.bead_rows);
  const bead own = beads_of(system)[slot];
  real own_row[pair_columns + 1];
  for (int k = 0; k < pair_columns; ++k) {
    own_row[k] = rows[slot * pair_columns + k];
  }
  const unsigned own_bit = 1U << member_id();
  const real limit = system.cutoff * system.cutoff;
  const neighbour* list = system.lists + std::size_t(cluster) * system.list_capacity;
  const int length = system.list_lengths[cluster];
  real x = 0, y = 0, z = 0, energy = 0;
  for (int entry = 0, end = sycl::min(length, system.list_capacity); entry < end; ++entry) {
    const auto [slot_and_image, members] = list[entry];
    const unsigned place = slot_and_image >> image_bits;
    const real* shift = image_shifts + 3 * (slot_and_image % (1 << image_bits));
    const bead other = beads_of(system)[place];
    const real d[] = {other.at[0] + shift[0] - own.at[0], other.at[1] + shift[1] - own.at[1],
                      other.at[2] + shift[2] - own.at[2]};
    const real r2 = dot(d, d);
    // Both ends must agree on which is particle 1, or an asymmetric formula would gain energy.
    real first[pair_columns + 1], second[pair_columns + 1];
    for (int k = 0; k < pair_columns; ++k) {
      const real theirs = rows[place * pair_columns + k];
      first[k] = own.particle < other.particle ? own_row[k] : theirs;
      second[k] = own.particle < other.particle ? theirs : own_row[k];
    }
    // A processor could not predict a branch here, so the pair is computed and then dropped.
    real slope;
    const real value = pair_energy(&r2, first, second, &slope);
    const bool counts = ((members & own_bit) != 0) & (r2 < limit);
    slope = counts ? slope : 0;
    energy += counts ? value : 0;
    x += slope * d[0];
    y += slope * d[1];
    z += slope * d[2];
  }
  static_cast<bead_force*>(system.bead_forces)[slot] = {{2 * x, 2 * y, 2 * z}, energy / 2};
  if (member_id() == 0) {
    atomic_int(system.status->longest_list).fetch_max(length);
  }
}

/// Adds the bonds and the external force to the pairs', and gives the other half of the kick.
KILN_KERNEL void end_step(view system) {
  const int i = global_id(), n = system.particles;
  if (i >= n) {
    return;
  }
  const double* positions = system.positions;
  const double at[] = {positions[i], positions[n + i], positions[2 * n + i]};
  const double* row = system.external_rows + i * external_columns;
  double gradient[3];
  double energy = external_energy(at, row, row, gradient);
  if constexpr (has_pair) {
    const bead_force pairs = static_cast<const bead_force*>(system.bead_forces)[system.slot_of[i]];
    energy += pairs.energy;
    for (int k = 0; k < 3; ++k) {
      gradient[k] -= pairs.along[k];
    }
  }
  for (int b = system.bond_starts[i]; has_bond && b < system.bond_starts[i + 1]; ++b) {
    const int j = system.bond_partners[b];
    double d[3];
    for (int k = 0; k < 3; ++k) {
      d[k] = positions[k * n + j] - at[k] + system.bond_shifts[3 * b + k];
    }
    const double r2 = dot(d, d);
    row = system.bond_rows + b * bond_columns;
    double slope;
    energy += bond_energy(&r2, row, row, &slope) / 2;
    for (int k = 0; k < 3; ++k) {
      gradient[k] -= 2 * slope * d[k];
    }
  }
  const double kick = 0.5 * system.time_step * system.inverse_masses[i];
  for (int k = 0; k < 3; ++k) {
    system.forces[k * n + i] = -gradient[k];
    system.velocities[k * n + i] -= kick * gradient[k];
  }
  system.energies[i] = energy;
  if (progress& status = *system.status; i == 0 && status.first_runaway == 0) {
    status.lists_are_stale = 0;
    status.first_runaway = status.runaway;
    ++status.steps;
  }
}

} // namespace simulation
