// The error for bad input, and the conversions between numbers and text.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace custom_force {

/// Something that the user gave is wrong. The message says what and where.
class input_error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The finite number that is all of `text`, in any locale. Takes Fortran's 1.5D+00 too.
std::optional<double> to_number(std::string_view text);

/// The shortest text that reads back as `value`.
std::string to_text(double value);

/// `text` in quotes, shortened if long, with control characters escaped.
std::string in_quotes(std::string_view text);

std::string_view trimmed(std::string_view text);

} // namespace custom_force
