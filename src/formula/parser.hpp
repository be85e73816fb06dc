// Reads formulas in the syntax of OpenMM's custom forces.
#pragma once

#include "expression.hpp"

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace kiln::formulas {

/// The value of a name that the formula does not define itself, if it has one.
using name_lookup = std::function<std::optional<term>(std::string_view)>;

/// The value that a name has at a function's call. The name must outlive the parse's result.
using name_reader = std::function<term(std::string_view)>;

struct function {
  std::string name;
  std::size_t arguments;
  std::function<term(std::span<const term> arguments, const name_reader&)> build;
  std::string lacks; ///< If not empty, a call is an error, for want of this.
};

struct parsed_formula {
  term value;
  /// The names that the value takes from outside, each once, in the order of the text.
  std::vector<std::string_view> names;
};

/// Adds `text`, which is `expression; name = expression; ...`, to `nodes`. As in OpenMM, each part
/// sees the definitions to its right. Throws `errc::build`, and names the column.
parsed_formula parse_formula(std::string_view text, graph& nodes, const name_lookup& lookup,
                             std::span<const function> more_functions);

/// Whether a formula can refer to `text`: letters of any script, digits and underscores.
bool is_name(std::string_view text);

bool is_built_in_function(std::string_view name);

} // namespace kiln::formulas
