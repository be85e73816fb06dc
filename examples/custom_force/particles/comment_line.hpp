// The key=value pairs on the second line of an extended XYZ file.
//
// The grammar is that of github.com/libAtoms/extxyz. A plain XYZ file has free text on that line,
// so words that are no pair are passed over, and a fault is reported, not thrown.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace custom_force {

struct key_value {
  std::string key;
  /// A scalar has one, and a matrix's are row by row. Without quotes or escapes. A quoted value is
  /// split too, since only its key tells a string from an array.
  std::vector<std::string> elements;
  std::size_t rows = 0;  ///< Zero unless it is a matrix.
  std::string_view text; ///< The value as it was written.
};

struct comment_line {
  std::vector<key_value> pairs;
  /// The first quote or bracket that is out of place; empty if none is. It may have hidden a pair.
  std::string fault;
};

/// The result refers to `text`.
comment_line parse_comment_line(std::string_view text);

} // namespace custom_force
