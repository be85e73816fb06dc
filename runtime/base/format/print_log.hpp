// The log in which a kernel leaves its calls to printf, for the host to format.
//
// The log is an array of 64-bit words. The first counts the words that calls have claimed after it,
// even beyond the end. Each call writes its length in words, or zero if it does not fit, then its
// format, then its arguments. A number takes one word; a string ends in a NUL and fills whole
// words.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::format {

inline constexpr std::uint64_t print_log_words = 1 << 19;

/// One `%` of a format, and the text before it.
struct conversion {
  std::string_view text_before;
  std::string_view options; ///< Flags, width and precision. Each `*` takes an argument.
  std::string_view length;
  char type; ///< NUL for the text that ends the format.
};

std::vector<conversion> parse_format(std::string_view format);

struct printed {
  std::string text;
  bool is_complete; ///< False if the log was too small.
};

printed read_print_log(const void* log);

} // namespace kiln::format
