// A command line of options, parameters, tables and one file.
#pragma once

#include "particles/configuration.hpp"

#include <map>
#include <optional>
#include <set>
#include <span>

namespace custom_force {

struct table_option {
  std::string name;
  table_kind kind;
  std::string path;
};

/// Each function throws `input_error`.
struct command_line {
  command_line() = default;
  /// `arguments` excludes the program's name. Besides those given here, --help, --box, --param and
  /// the three kinds of table are known.
  command_line(std::span<const char* const> arguments, std::set<std::string_view> known_flags,
               std::set<std::string_view> known_options);

  /// Whether the option or the flag was given. --box counts.
  bool has(std::string_view name) const { return values.contains(name) || flags.contains(name); }
  double number(std::string_view name, double otherwise = 0) const;
  /// Whether anything but flags was given.
  bool has_input() const {
    return file || !values.empty() || !parameters.empty() || !tables.empty();
  }

  /// The file's particles, or else those that `generate` makes, in the box that --box asks for.
  configuration load_configuration(configuration (*generate)()) const;
  vocabulary load_vocabulary() const;

  std::optional<std::string> file;
  std::set<std::string_view> flags;
  std::map<std::string_view, std::string_view> values;
  std::optional<periodic_box> box;
  std::vector<parameter> parameters;
  std::vector<table_option> tables;
};

} // namespace custom_force
