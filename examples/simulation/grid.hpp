// Cuts the box into columns and cells that suit a cluster's size, and finds images in it.
#pragma once

#include "kernels/view.hpp"

#include <custom_force/particles/box.hpp>

#include <vector>

namespace simulation {

/// Sets `target.axes`. An open axis is cut where the particles start, and its end cells take any
/// that leave.
void cut_grid(view& target, const custom_force::box_axes& axes,
              const std::vector<custom_force::vector3>& positions, int cluster_size);

/// The sum of whole edges that takes `to` nearest to `from`.
custom_force::vector3 nearest_shift(const custom_force::box_axes& axes,
                                    const custom_force::vector3& from,
                                    const custom_force::vector3& to);

} // namespace simulation
