// Reads formulas in the syntax of OpenMM's custom forces.
#pragma once

#include "expression.hpp"

#include <functional>
#include <optional>
#include <string_view>

namespace custom_force {

/// The value of a name that the formula does not define itself, if it has one.
using name_lookup = std::function<std::optional<term>(std::string_view)>;

/// Adds `text`, which is `expression; name = expression; ...`, to `nodes`. As in OpenMM, each part
/// sees the definitions to its right. Throws `input_error`, which names the column.
term parse_formula(std::string_view text, graph& nodes, const name_lookup& lookup);

/// Whether a formula can refer to `text`: letters of any script, digits and underscores.
bool is_name(std::string_view text);

} // namespace custom_force
