// Splits a command line, and reads the options that the examples have in common.
#include "command_line.hpp"

#include "lines.hpp"
#include "text.hpp"

#include <algorithm>

namespace custom_force {
namespace {

double parse_number(std::string_view text, const std::string& meaning) {
  const auto value = to_number(trimmed(text));
  if (!value) {
    throw input_error(meaning + " must be a finite number, not " + in_quotes(text));
  }
  return *value;
}

/// Splits NAME=VALUE. `usage` says what the option takes.
std::pair<std::string, std::string> assignment(std::string_view text, const std::string& usage) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw input_error(usage + ", not " + in_quotes(text));
  }
  return {std::string(trimmed(text.substr(0, equals))), std::string(text.substr(equals + 1))};
}

periodic_box parse_box(std::string_view text) {
  const auto commas = std::ranges::count(text, ',');
  if (commas != 0 && commas != 2 && commas != 8) {
    throw input_error("--box takes one length or three, or the nine numbers of three edges, with "
                      "commas between, not " +
                      in_quotes(text));
  }
  const auto next_vector = [&] {
    vector3 parts{};
    for (double& part : parts) {
      const std::size_t comma = text.find(',');
      part = parse_number(text.substr(0, comma), "a length in --box");
      text.remove_prefix(comma == std::string_view::npos ? 0 : comma + 1);
    }
    return parts;
  };
  return commas == 8 ? periodic_box{next_vector(), next_vector(), next_vector()}
                     : rectangular_box(next_vector());
}

} // namespace

command_line::command_line(std::span<const char* const> arguments,
                           std::set<std::string_view> known_flags,
                           std::set<std::string_view> known_options) {
  const std::map<std::string_view, table_kind> table_options{
      {"--table", table_kind::spline},
      {"--periodic-table", table_kind::periodic},
      {"--discrete-table", table_kind::discrete}};
  known_flags.insert({"--help", "-h"});
  known_options.insert({"--param", "--box"});
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view argument = arguments[i];
    const std::string_view name = argument.substr(0, argument.find('='));
    if (known_flags.contains(argument)) {
      flags.insert(argument == "-h" ? "--help" : argument);
    } else if (known_options.contains(name) || table_options.contains(name)) {
      const bool is_joined = name.size() < argument.size();
      i += is_joined ? 0 : 1;
      if (!is_joined && (i == arguments.size() || known_flags.contains(arguments[i]))) {
        throw input_error(std::string(name) + " needs a value");
      }
      const std::string_view value = is_joined ? argument.substr(name.size() + 1) : arguments[i];
      if (name == "--param") {
        const auto [key, digits] = assignment(value, "--param takes NAME=VALUE");
        parameters.push_back({key, parse_number(digits, "parameter " + in_quotes(key))});
      } else if (const auto kind = table_options.find(name); kind != table_options.end()) {
        const auto [key, path] = assignment(value, std::string(name) + " takes NAME=FILE");
        tables.push_back({key, kind->second, path});
      } else if (!values.emplace(name, value).second) {
        throw input_error(std::string(name) + " is given twice");
      }
    } else if (argument.starts_with('-')) {
      throw input_error("unknown option " + in_quotes(argument) + "; --help lists the options");
    } else if (file) {
      throw input_error("expected one file, found " + in_quotes(*file) + " and " +
                        in_quotes(argument) + "; put a formula with spaces in quotes");
    } else {
      file = argument;
    }
  }
  if (has("--box") && !has("--help")) {
    box = parse_box(values["--box"]);
  }
}

double command_line::number(std::string_view name, double otherwise) const {
  return has(name) ? parse_number(values.at(name), std::string(name)) : otherwise;
}

configuration command_line::load_configuration(configuration (*generate)()) const {
  configuration system = file ? read_configuration(*file) : generate();
  system.box = box.value_or(system.box);
  return system;
}

vocabulary command_line::load_vocabulary() const {
  vocabulary words{parameters};
  for (const auto& [name, kind, path] : tables) {
    words.tables.push_back(make_table(name, kind, parse_rows(read_bytes(path), path)));
  }
  return words;
}

} // namespace custom_force
