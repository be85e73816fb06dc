// Writes expressions as C++.
#pragma once

#include "expression.hpp"

#include <functional>
#include <string>

namespace kiln::formulas {

/// A function `T name(const T* inputs, T* derivatives)`, in which variable i is `inputs[i]`.
struct function_plan {
  std::string_view name; ///< May have namespaces.
  bool is_float;
  std::vector<bool> is_uniform; ///< For each variable, whether all work-items have one value.
  term value;
  std::vector<term> derivatives;
  /// If set, a table is only declared, and this gets the array's full name and its values.
  std::function<void(const std::string&, std::span<const double>)> supply_table;
};

/// The function's definition, with one flat declaration for each operation. Throws `errc::build`
/// for a constant that its type cannot hold.
std::string generate_code(const function_plan& plan);

/// Throws `errc::build` if `value` is too large.
float to_float(double value);

} // namespace kiln::formulas
