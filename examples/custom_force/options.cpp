// Reads and checks the command line.
#include "options.hpp"

#include "text.hpp"

namespace custom_force {

const char* const usage =
    R"(usage: custom_force [FILE] (--pair FORMULA --cutoff R | --external FORMULA)
                    [--param NAME=VALUE]... [--table NAME=FILE]... [--box LX,LY,LZ]
                    [--json] [--show-codelet]

Computes the energy and forces of a formula in OpenMM's syntax, on every device.
With no arguments, runs Lennard-Jones on a generated lattice and checks it against the host.

  FILE                NIST's format, XYZ or extended XYZ; by default a generated lattice
                      Extended XYZ's column q is q in --external, and q1 and q2 in --pair
  --pair FORMULA      the energy, in r, of each pair nearer than --cutoff R
  --external FORMULA  the energy, in x, y and z, of each particle
  --param NAME=VALUE  the value of a name in the formula
  --table NAME=FILE   a function: the spline through rows of x and f(x), or of x, y and f(x, y)
                      Also --periodic-table, and --discrete-table for indices from 0
  --box LX,LY,LZ      a periodic box in place of the file's; 0 leaves an axis open
                      One number gives a cube, and nine give the edges of a triclinic box
  --json              runs on one device (see KILN_DEVICE) and prints every force
  --show-codelet      prints the generated C++ and stops

example: custom_force --pair 'D*(1-exp(-a*(r-1.1)))^2 - D' --cutoff 3 --param D=1.2 --param a=4.5
)";

namespace {

void choose_potential(options& result) {
  if (result.has("--pair") && result.has("--external")) {
    throw input_error("give either --pair or --external, not both");
  }
  if (result.has("--pair")) {
    if (!result.has("--cutoff")) {
      throw input_error("--pair needs --cutoff R");
    }
    result.formula = result.values["--pair"];
    result.cutoff = result.number("--cutoff");
  } else if (result.has("--external")) {
    if (result.has("--cutoff")) {
      throw input_error("--cutoff can only go with --pair, not with --external");
    }
    result.kind = potential_kind::external;
    result.formula = result.values["--external"];
  } else if (result.has_input()) {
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
  options result{{arguments, {"--json", "--show-codelet"}, {"--pair", "--external", "--cutoff"}}};
  result.json = result.has("--json");
  result.show_codelet = result.has("--show-codelet");
  result.help = result.has("--help");
  if (!result.help) {
    choose_potential(result);
  }
  return result;
}

configuration load_configuration(const options& given) {
  constexpr int lattice_cells = 20;
  return given.load_configuration([] { return generate_lattice(lattice_cells); });
}

potential load_potential(const options& given, const configuration& system) {
  return make_potential(given.kind, given.formula, given.load_vocabulary(), system);
}

} // namespace custom_force
