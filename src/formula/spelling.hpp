// How numbers and names are spelt in formulas, in generated code and in messages.
#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

namespace kiln::formulas {

/// The finite number that is all of `text`, in any locale.
inline std::optional<double> to_number(std::string_view text) {
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_whole = error == std::errc{} && stop == text.data() + text.size();
  return is_whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

/// The shortest text that reads back as `value`.
template <typename Real>
std::string to_text(Real value) {
  char digits[32];
  return {digits, std::to_chars(std::begin(digits), std::end(digits), value).ptr};
}

/// `text` in quotes, shortened if long, and with `?` for each control character.
inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string result = "'";
  for (const unsigned char byte : text.substr(0, longest)) {
    result += byte < ' ' || byte == 0x7f ? '?' : static_cast<char>(byte);
  }
  return result + (text.size() > longest ? "...'" : "'");
}

} // namespace kiln::formulas
