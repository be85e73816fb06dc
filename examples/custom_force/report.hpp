// What custom_force prints.
#pragma once

#include "calculation.hpp"
#include "options.hpp"

namespace custom_force {

/// Prints the device, the energy and the forces as one JSON object, in full precision. Prints
/// nothing, and throws, if a value is not finite.
void print_json(const std::string& device, const std::vector<particle_result>& results);

/// Runs `task` on every device and prints a row of results and times for each. Returns whether
/// every device succeeded.
bool print_table(const options& given, const configuration& system, const problem& task);

/// Prints what --help or --show-codelet asks for.
void print_instead_of_running(const options& given);

/// Warns on stderr of input that is valid but may not mean what its author intended.
void print_notes(const options& given, const configuration& system, const potential& energy);

} // namespace custom_force
