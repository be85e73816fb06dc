// A text file as numbered lines, however it was saved.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace custom_force {

struct line {
  std::size_t number;
  std::string_view text;
};

class text_file {
public:
  text_file(std::string_view bytes, std::string name);
  text_file(const text_file&) = delete;
  text_file& operator=(const text_file&) = delete;

  /// Those that are not blank, trimmed. There is at least one.
  const std::vector<line>& lines() const { return lines_; }
  std::string_view text() const { return text_; }

  /// `problem`, after the file's name and the line's number.
  std::string describe(const line& where, const std::string& problem) const;
  [[noreturn]] void fail(const line& where, const std::string& problem) const;
  double number(const line& where, std::string_view field) const;

private:
  std::string text_;
  std::string name_;
  std::vector<line> lines_;
};

/// Why `field` is refused as a number.
std::string not_a_number(std::string_view field);

/// Throws `input_error` if the file cannot be read or is not text.
std::string read_bytes(const std::string& path);

} // namespace custom_force
