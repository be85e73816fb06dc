// The command line of custom_force.
#pragma once

#include "command_line.hpp"
#include "potential.hpp"

namespace custom_force {

struct options : command_line {
  potential_kind kind = potential_kind::pair;
  std::string formula;
  double cutoff = 0;
  bool is_demonstration = false; ///< No formula was given, and Lennard-Jones stands in.
  bool json = false;
  bool show_codelet = false;
  bool help = false;
};

extern const char* const usage;

/// `arguments` excludes the program's name. Throws `input_error`.
options parse_options(std::span<const char* const> arguments);

/// The file's particles, or else a generated lattice, in the box that the options ask for.
configuration load_configuration(const options& given);

/// The result refers to `system`.
potential load_potential(const options& given, const configuration& system);

} // namespace custom_force
