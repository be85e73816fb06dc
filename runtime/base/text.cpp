// Building and comparing the text of messages.
#include "base/text.hpp"

#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <memory>

namespace kiln {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; (start = text.find_first_not_of(separator, start)) != text.npos;) {
    start += parts.emplace_back(text.substr(start, text.find(separator, start) - start)).size();
  }
  return parts;
}

std::string demangle(std::string_view symbol) {
  std::string name(symbol);
  // Without this test a C function called `f` would be read as the type `float`.
  if (!symbol.starts_with("_Z")) {
    return name;
  }
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : name;
}

std::string format_milliseconds(double seconds) {
  char text[32];
  std::snprintf(text, sizeof text, "%.1f ms", seconds * 1e3);
  return text;
}

} // namespace kiln
