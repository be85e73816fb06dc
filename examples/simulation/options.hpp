// The command line of simulate.
#pragma once

#include "engine.hpp"

#include <custom_force/command_line.hpp>

namespace simulation {

extern const char* const usage;

struct schedule {
  long long steps;
  long long steps_per_report;
};

// Each of these throws `input_error`.

custom_force::command_line parse_options(std::span<const char* const> arguments);
model load_model(const custom_force::command_line& given);
method choose_method(const custom_force::command_line& given, const model& system);
schedule choose_schedule(const custom_force::command_line& given);

} // namespace simulation
