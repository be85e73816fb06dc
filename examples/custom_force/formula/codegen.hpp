// Writes expressions as C++.
#pragma once

#include "expression.hpp"

#include <string>

namespace custom_force {

struct variable_code {
  std::string text;  ///< The C++ that reads the variable.
  bool is_parameter; ///< The same for every particle.
};

struct generated_code {
  std::string statements; ///< One flat declaration per operation. They call `math::` functions.
  std::vector<std::string> results; ///< The C++ for each root, valid after the statements.
};

generated_code generate_code(std::span<const term> roots, std::span<const variable_code> variables);

} // namespace custom_force
