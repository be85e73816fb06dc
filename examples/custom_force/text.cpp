// The conversions between numbers and text.
#include "text.hpp"

#include <charconv>
#include <cmath>
#include <cstdio>

namespace custom_force {

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  std::string digits(text);
  if (const auto exponent = digits.find_first_of("dD"); exponent != std::string::npos) {
    digits[exponent] = 'e';
  }
  double value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (error != std::errc{} || stop != end || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

std::string to_text(double value) {
  char digits[32];
  return {digits, std::to_chars(std::begin(digits), std::end(digits), value).ptr};
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string result = "'";
  for (const unsigned char byte : text.substr(0, longest)) {
    if ((byte < ' ' && byte != '\t') || byte == 0x7f) {
      char escape[5];
      std::snprintf(escape, sizeof escape, "\\x%02x", byte);
      result += escape;
    } else {
      result += static_cast<char>(byte);
    }
  }
  return result + (text.size() > longest ? "...'" : "'");
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n\f\v";
  const auto first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) {
    return {};
  }
  return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

} // namespace custom_force
