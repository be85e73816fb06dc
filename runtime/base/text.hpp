// Building and comparing the text of messages.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kiln {

/// Joins strings, characters and integers.
template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&]<typename Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

/// The parts between separators, leaving out empty ones.
std::vector<std::string> split(std::string_view text, char separator);

/// The C++ name for a linker's name; anything else comes back unchanged.
std::string demangle(std::string_view symbol);

/// For example "12.3 ms".
std::string format_milliseconds(double seconds);

} // namespace kiln
