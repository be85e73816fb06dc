// A periodic box of any shape, and the axes along which it is cut into cells.
#pragma once

#include <array>

namespace custom_force {

using vector3 = std::array<double, 3>;

inline double dot(const vector3& a, const vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// The three edges. One of zeros leaves its axis open.
using periodic_box = std::array<vector3, 3>;

/// A length of 0 leaves its axis open. Throws `input_error` for a negative one.
periodic_box rectangular_box(const vector3& lengths);

/// The same lattice, in edges with which `periodicdistance` finds the nearest image. A box in
/// OpenMM's triangular form stays as it is, and so gives OpenMM's values; so does a flat one.
periodic_box edges_for_distances(const periodic_box& box);

struct box_axis {
  vector3 edge;
  vector3 normal; ///< Of unit length, and perpendicular to the other two edges.
  double period;  ///< The edge's length along the normal; 0 if the axis is open.
};

using box_axes = std::array<box_axis, 3>;

/// The same lattice, with its shortest edges, so that each period is at least 1.4 cutoffs. Throws
/// `input_error` if the box is flat, or if two images of a particle can be within the cutoff.
box_axes axes_for_cutoff(const periodic_box& box, double cutoff);

} // namespace custom_force
