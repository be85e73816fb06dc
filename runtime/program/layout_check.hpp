// Whether a caller and a definition lay out the types of their signature alike.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kiln::program {

struct layout_difference {
  std::string type;
  /// What the type has on each side, such as "'double sigma' at byte 0".
  std::string in_caller;
  std::string in_definition;
};

/// Takes each side's `format::symbol::layouts`. What either side does not know cannot differ.
///
/// Two structures are alike if they have the same size and the same scalars at the same offsets,
/// however those are named or grouped, and no name that both use has moved.
std::optional<layout_difference> compare_layouts(std::string_view caller,
                                                 std::string_view definition);

} // namespace kiln::program
