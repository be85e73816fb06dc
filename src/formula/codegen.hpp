// Writes expressions as C++.
#pragma once

#include "expression.hpp"

#include <string>

namespace kiln::formulas {

/// A function `T name(const T* inputs, T* derivatives)`, in which variable i is `inputs[i]`.
struct function_plan {
  std::string_view name; ///< May have namespaces.
  bool is_float;
  std::vector<bool> is_uniform; ///< For each variable, whether all work-items have one value.
  term value;
  std::vector<term> derivatives;
};

/// The function's definition, with one flat declaration for each operation. Throws `errc::build`
/// for a constant that its type cannot hold.
std::string generate_code(const function_plan& plan);

} // namespace kiln::formulas
