// The error for bad input, and the conversions between numbers and text.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace custom_force {

/// Something that the user gave is wrong. The message says what and where.
class input_error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The finite number that is all of `text`, in any locale. Takes Fortran's 1.5D+00 too.
std::optional<double> to_number(std::string_view text);

/// T, F, true or false in any case, or 1 or 0.
std::optional<bool> to_logical(std::string_view text);

/// The shortest text that reads back as `value`.
std::string to_text(double value);

/// `text` in quotes, shortened if long, with control characters escaped.
std::string in_quotes(std::string_view text);

std::string_view trimmed(std::string_view text);

/// The parts between `separators` that are not empty.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t\f\v");

/// Whether they differ at most in case.
bool same_word(std::string_view one, std::string_view other);

} // namespace custom_force
