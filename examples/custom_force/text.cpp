// The conversions between numbers and text.
#include "text.hpp"

#include <algorithm>
#include <cctype>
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

std::optional<bool> to_logical(std::string_view text) {
  if (same_word(text, "T") || same_word(text, "true") || text == "1") {
    return true;
  }
  if (same_word(text, "F") || same_word(text, "false") || text == "0") {
    return false;
  }
  return std::nullopt;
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

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != text.npos;) {
    parts.push_back(text.substr(at, text.find_first_of(separators, at) - at));
    at += parts.back().size();
  }
  return parts;
}

bool same_word(std::string_view one, std::string_view other) {
  const auto lower = [](unsigned char character) { return std::tolower(character); };
  return std::ranges::equal(one, other, {}, lower, lower);
}

} // namespace custom_force
