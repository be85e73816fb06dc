// Checks the command line, and loads what it names.
#include "options.hpp"

#include <custom_force/lines.hpp>
#include <custom_force/text.hpp>

#include <cmath>

namespace simulation {

const char* const usage =
    R"(usage: simulate [FILE [--pair FORMULA --cutoff R] [--bond FORMULA --bonds FILE]
                      [--external FORMULA]] [OPTION]...

Runs molecular dynamics at constant energy, with forces in OpenMM's syntax.
With no FILE, runs a melt of 32,000 beads. KILN_DEVICE chooses the device.

  FILE                 NIST's format, XYZ or extended XYZ, whose columns a formula can read
  --pair FORMULA       the energy, in r, of each pair nearer than --cutoff R that is not bonded
  --bond FORMULA       the energy, in r, of each bond
  --bonds FILE         rows of two particles, counted from 1, and parameters that a header names
  --external FORMULA   the energy, in x, y and z, of each particle
  --param, --table, --periodic-table, --discrete-table, --box   as for custom_force
  --steps N            default 1000
  --dt T               the time step; default 0.005
  --temperature KT     draws velocities, from --seed N, in place of the file's
  --precision mixed    pair forces in float and all else in double (the default); or double
  --skin S             how far the neighbour lists reach past the cutoff; default 0.16 cutoffs
  --report-every N     steps between rows of progress; default a tenth of the run
  --json               prints the last state in full, and the progress on stderr
)";

namespace {

using namespace custom_force;

/// The best of 0.08 to 0.28 for the demonstration on a processor.
constexpr double default_skin_in_cutoffs = 0.16;

long long whole_number(const command_line& given, const char* name, long long otherwise, int least,
                       double most = 0x1p53) {
  const double value = given.number(name, static_cast<double>(otherwise));
  if (value < least || value > most || value != std::floor(value)) {
    throw input_error(name + (" must be a whole number from " + std::to_string(least)) + " to " +
                      to_text(most) + ", not " + to_text(value));
  }
  return static_cast<long long>(value);
}

void check_together(const command_line& given, const std::string& one, const std::string& other) {
  if (given.has(one) != given.has(other)) {
    throw input_error(given.has(one) ? one + " needs " + other : other + " needs " + one);
  }
}

model load_files(const command_line& given) {
  check_together(given, "--pair", "--cutoff");
  check_together(given, "--bond", "--bonds");
  const auto formula = [&](const char* name) {
    return given.has(name) ? std::optional<std::string>(given.values.at(name)) : std::nullopt;
  };
  model system{.pair = formula("--pair"),
               .bond = formula("--bond"),
               .external = formula("--external"),
               .cutoff = given.number("--cutoff")};
  if (!system.pair && !system.bond && !system.external) {
    throw input_error("give a force, with --pair, --bond or --external");
  }
  system.particles = given.load_configuration(nullptr);
  system.words = given.load_vocabulary();
  if (const auto path = formula("--bonds")) {
    system.bonds =
        read_bonds(parse_rows(read_bytes(*path), *path), system.particles.positions.size());
  }
  return system;
}

} // namespace

command_line parse_options(std::span<const char* const> arguments) {
  return {arguments,
          {"--json"},
          {"--pair", "--cutoff", "--bond", "--bonds", "--external", "--steps", "--dt",
           "--temperature", "--seed", "--precision", "--skin", "--report-every"}};
}

model load_model(const command_line& given) {
  bool describes_system = !given.parameters.empty() || !given.tables.empty();
  for (const char* name : {"--pair", "--cutoff", "--bond", "--bonds", "--external", "--box"}) {
    describes_system = describes_system || given.has(name);
  }
  if (describes_system && !given.file) {
    throw input_error("give a file of particles; without one the demonstration runs as it is");
  }
  model system = given.file ? load_files(given) : demonstration();
  read_motion(system);
  if (given.has("--temperature") || !given.file) {
    const double temperature = given.number("--temperature", 1);
    if (temperature < 0) {
      throw input_error("--temperature must not be negative");
    }
    draw_velocities(system, temperature, whole_number(given, "--seed", 1, 0, UINT32_MAX));
  }
  return system;
}

method choose_method(const command_line& given, const model& system) {
  const std::string_view precision =
      given.has("--precision") ? given.values.at("--precision") : "mixed";
  if (precision != "mixed" && precision != "double") {
    throw input_error("--precision takes mixed or double, not " + in_quotes(precision));
  }
  const method chosen{.time_step = given.number("--dt", 0.005),
                      .skin = given.number("--skin", default_skin_in_cutoffs * system.cutoff),
                      .pairs_are_float = precision == "mixed"};
  if (chosen.time_step <= 0) {
    throw input_error("--dt must be positive, not " + to_text(chosen.time_step));
  }
  if (system.cutoff > 0 && (chosen.skin < 0 || chosen.skin > system.cutoff)) {
    throw input_error("--skin must be between 0 and the cutoff, not " + to_text(chosen.skin));
  }
  return chosen;
}

schedule choose_schedule(const command_line& given) {
  const long long steps = whole_number(given, "--steps", 1000, 0);
  return {steps, whole_number(given, "--report-every", std::max(steps / 10, 1LL), 1)};
}

} // namespace simulation
