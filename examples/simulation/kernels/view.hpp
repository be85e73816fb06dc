// The one argument of every kernel. Both the program and the kernels' text include this file.
#pragma once

namespace simulation {

/// The box along one edge, cut into cells.
struct grid_axis {
  double edge[3];   ///< Zeros if the axis is open.
  double normal[3]; ///< Of unit length, and perpendicular to the other edges.
  double inverse_period;
  double start; ///< Where the first cell starts, along the normal.
  double cells_per_length;
  int cells;
};

/// What the kernels tell each other and the host, so that a step needs no word from the host.
struct progress {
  int lists_are_stale;
  int clusters;
  int longest_list; ///< Above the capacity, neighbours were dropped and the steps must be redone.
  int runaway;      ///< A particle, counted from 1, that moved too far in one step; else 0.
  int first_runaway;
  long long steps; ///< Stops counting at the first runaway.
  long long rebuilds;
};

/// A neighbour's periodic image is up to this many edges away, on each axis.
constexpr int farthest_image = 2;
constexpr int images_per_axis = 2 * farthest_image + 1;
constexpr int image_bits = 7;

/// One image of a particle, which is near some members of a cluster.
struct neighbour {
  unsigned slot_and_image;
  unsigned members; ///< A bit for each.
};

struct view {
  int particles;
  double time_step;
  progress* status;

  // By particle, in the file's order. A vector's components are `particles` apart.
  double* positions; ///< Never wrapped into the box.
  double* velocities;
  double* forces;
  double* energies;
  const double* inverse_masses;
  const double* pair_rows; ///< The parameters that a formula reads, a row for each particle.
  const double* external_rows;
  const int* bond_starts; ///< Each bond is listed at both of its ends.
  const int* bond_partners;
  const double* bond_shifts; ///< From the partner to its image that was nearest at the start.
  const double* bond_rows;

  grid_axis axes[3];
  double cutoff;
  double skin;

  // By particle, as of the last rebuild.
  double* anchors; ///< The position.
  double* offsets; ///< What moves it into the box.
  int* cell_of;
  int* slot_of;

  // The first two axes cut the box into columns, and the third cuts each column into thin cells.
  int* cell_counts;
  int* cell_starts;   ///< Within the column, with one more for the column's end.
  int* column_starts; ///< Each column is padded to whole clusters.

  // By slot, which is a particle's place in the order of cells. These have the pair force's type.
  int* arrivals;
  void* beads;
  void* bead_rows;
  void* bead_forces;

  // By cluster, which is a run of slots that one work-group takes.
  int list_capacity;
  int* list_lengths;
  neighbour* lists;
};

} // namespace simulation
