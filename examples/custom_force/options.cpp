// Reads and checks the command line.
#include "options.hpp"

#include "text.hpp"

#include <algorithm>
#include <map>

namespace custom_force {

const char* const usage =
    R"(usage: custom_force [FILE] (--pair FORMULA --cutoff R | --external FORMULA)
                    [--param NAME=VALUE]... [--box L | --box LX,LY,LZ] [--json] [--show-codelet]

Computes the energy and forces of a formula in OpenMM's syntax, on every device.
With no arguments, runs Lennard-Jones on a generated lattice and checks it against the host.

  FILE                NIST's format, XYZ or extended XYZ; by default a generated lattice
  --pair FORMULA      the energy, in r, of each pair nearer than --cutoff R
  --external FORMULA  the energy, in x, y and z, of each particle
  --param NAME=VALUE  the value of a name in the formula
  --box LX,LY,LZ      a periodic box in place of the file's; 0 leaves an axis open
  --json              runs on one device (see KILN_DEVICE) and prints every force
  --show-codelet      prints the generated C++ and stops

example: custom_force --pair 'D*(1-exp(-a*(r-1.1)))^2 - D' --cutoff 3 --param D=1.2 --param a=4.5
)";

namespace {

double number(std::string_view text, const std::string& meaning) {
  const auto value = to_number(trimmed(text));
  if (!value) {
    throw input_error(meaning + " must be a finite number, not " + in_quotes(text));
  }
  return *value;
}

parameter parse_parameter(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw input_error("--param takes NAME=VALUE, not " + in_quotes(text));
  }
  const std::string_view name = trimmed(text.substr(0, equals));
  return {std::string(name), number(text.substr(equals + 1), "parameter " + in_quotes(name))};
}

vector3 parse_box(std::string_view text) {
  const auto commas = std::ranges::count(text, ',');
  if (commas != 0 && commas != 2) {
    throw input_error("--box takes one length or three with commas between, not " +
                      in_quotes(text));
  }
  vector3 box{};
  for (double& length : box) {
    const std::size_t comma = text.find(',');
    length = number(text.substr(0, comma), "a length in --box");
    text.remove_prefix(comma == std::string_view::npos ? 0 : comma + 1);
  }
  return box;
}

using single_values = std::map<std::string_view, std::string_view>;

void choose_potential(single_values& values, options& result) {
  const bool has_pair = values.contains("--pair");
  if (has_pair && values.contains("--external")) {
    throw input_error("give either --pair or --external, not both");
  }
  if (has_pair) {
    if (!values.contains("--cutoff")) {
      throw input_error("--pair needs --cutoff R");
    }
    result.formula = values["--pair"];
    result.cutoff = number(values["--cutoff"], "--cutoff");
    if (values.contains("--box")) {
      result.box = parse_box(values["--box"]);
    }
  } else if (values.contains("--external")) {
    if (values.size() > 1) {
      throw input_error("--cutoff and --box go with --pair, not with --external");
    }
    result.kind = potential_kind::external;
    result.formula = values["--external"];
  } else if (result.file || !values.empty() || !result.parameters.empty()) {
    throw input_error("give a formula, with --pair FORMULA --cutoff R or --external FORMULA");
  } else {
    result.is_demonstration = true;
    result.formula = "4*epsilon*((sigma/r)^12-(sigma/r)^6)";
    result.parameters = {{"epsilon", 1}, {"sigma", 1}};
    result.cutoff = 2.5;
  }
}

} // namespace

options parse_options(std::span<const char* const> arguments) {
  options result;
  const std::map<std::string_view, bool*> flags{{"--json", &result.json},
                                                {"--show-codelet", &result.show_codelet},
                                                {"--help", &result.help},
                                                {"-h", &result.help}};
  constexpr std::string_view valued[] = {"--pair", "--external", "--cutoff", "--param", "--box"};
  single_values values;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view argument = arguments[i];
    const std::string_view name = argument.substr(0, argument.find('='));
    if (const auto flag = flags.find(argument); flag != flags.end()) {
      *flag->second = true;
    } else if (std::ranges::find(valued, name) != std::end(valued)) {
      const bool is_joined = name.size() < argument.size();
      i += is_joined ? 0 : 1;
      if (!is_joined && (i == arguments.size() || flags.contains(arguments[i]))) {
        throw input_error(std::string(name) + " needs a value");
      }
      const std::string_view value = is_joined ? argument.substr(name.size() + 1) : arguments[i];
      if (name == "--param") {
        result.parameters.push_back(parse_parameter(value));
      } else if (!values.emplace(name, value).second) {
        throw input_error(std::string(name) + " is given twice");
      }
    } else if (argument.starts_with('-')) {
      throw input_error("unknown option " + in_quotes(argument) + "; --help lists the options");
    } else if (result.file) {
      throw input_error("expected one file, found " + in_quotes(*result.file) + " and " +
                        in_quotes(argument) + "; put a formula with spaces in quotes");
    } else {
      result.file = argument;
    }
  }
  if (!result.help) {
    choose_potential(values, result);
  }
  return result;
}

configuration load_configuration(const options& given) {
  constexpr int lattice_cells = 20;
  configuration system =
      given.file ? read_configuration(*given.file) : generate_lattice(lattice_cells);
  if (given.box) {
    system.box = *given.box;
    system.is_skewed = false;
  }
  return system;
}

} // namespace custom_force
