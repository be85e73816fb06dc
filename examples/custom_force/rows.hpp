// A file of rows of numbers, as people type them and as spreadsheets save them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace custom_force {

struct number_rows {
  std::string file_name;
  /// The last line before the numbers that has a word for each column; else empty.
  std::vector<std::string> header;
  std::vector<std::vector<double>> rows; ///< At least one, and all of one length.
  std::vector<std::size_t> line_numbers;

  [[noreturn]] void fail(std::size_t row, const std::string& problem) const;
};

/// Values are separated by spaces, commas or semicolons. Titles may come first, and `#` starts a
/// comment. Throws `input_error`.
number_rows parse_rows(std::string_view bytes, const std::string& file_name);

} // namespace custom_force
