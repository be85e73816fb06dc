// Particles, their parameters and their box, read from a file or generated.
#pragma once

#include "../vocabulary.hpp"
#include "box.hpp"

namespace custom_force {

struct configuration {
  std::vector<vector3> positions;
  periodic_box box{};
  std::vector<column> columns; ///< The further columns of an extended XYZ file.
};

/// Reads NIST's format, XYZ or extended XYZ, whichever `text` is. Throws `input_error`, which
/// gives `file_name` and the line.
configuration parse_configuration(std::string_view text, const std::string& file_name);

configuration read_configuration(const std::string& path);

/// A shaken face-centred cubic crystal of 4 * cells^3 particles at a Lennard-Jones liquid's
/// density, the same on every machine.
configuration generate_lattice(int cells);

} // namespace custom_force
