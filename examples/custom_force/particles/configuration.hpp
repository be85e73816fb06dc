// Particle positions and their box, read from a file or generated.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace custom_force {

using vector3 = std::array<double, 3>;

struct configuration {
  std::vector<vector3> positions;
  vector3 box{};          ///< The period along each axis; 0 where the axis is not periodic.
  bool is_skewed = false; ///< The file's lattice vectors do not lie along the axes.
};

/// Reads NIST's format, XYZ or extended XYZ, whichever `text` is. Throws `input_error`, which
/// gives `file_name` and the line.
configuration parse_configuration(std::string_view text, const std::string& file_name);

configuration read_configuration(const std::string& path);

/// A shaken face-centred cubic crystal of 4 * cells^3 particles at a Lennard-Jones liquid's
/// density, the same on every machine.
configuration generate_lattice(int cells);

} // namespace custom_force
