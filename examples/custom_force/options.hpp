// The command line of custom_force.
#pragma once

#include "formula/potential.hpp"
#include "particles/configuration.hpp"

#include <optional>
#include <span>

namespace custom_force {

struct options {
  std::optional<std::string> file;
  potential_kind kind = potential_kind::pair;
  std::string formula;
  double cutoff = 0;
  std::vector<parameter> parameters;
  std::optional<vector3> box;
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

} // namespace custom_force
