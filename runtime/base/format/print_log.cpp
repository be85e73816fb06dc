// Formats the calls to printf that a kernel logged, with the host's C library.
#include "base/format/print_log.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <span>

namespace kiln::format {
namespace {

std::string_view take(std::string_view& text, std::size_t count) {
  const std::string_view front = text.substr(0, count);
  text.remove_prefix(front.size());
  return front;
}

/// Reads zeros past the end, so that a format with too few arguments does no harm.
class call_reader {
public:
  explicit call_reader(std::span<const std::uint64_t> words) : words_(words) {}

  std::uint64_t number() {
    const std::uint64_t value = words_.empty() ? 0 : words_.front();
    skip(1);
    return value;
  }

  std::string string() {
    std::string_view bytes(reinterpret_cast<const char*>(words_.data()), words_.size_bytes());
    bytes = bytes.substr(0, bytes.find('\0'));
    skip(bytes.size() / sizeof(std::uint64_t) + 1);
    return std::string(bytes);
  }

private:
  void skip(std::size_t count) { words_ = words_.subspan(std::min(count, words_.size())); }

  std::span<const std::uint64_t> words_;
};

template <typename T>
std::string formatted(const std::string& format, T value) {
  std::string text(std::max(std::snprintf(nullptr, 0, format.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
  return text;
}

std::string convert(const conversion& part, call_reader& arguments) {
  std::string format = "%";
  for (const char option : part.options) {
    if (option != '*') {
      format += option;
    } else if (const int value = static_cast<int>(arguments.number());
               value < 0 && format.ends_with('.')) {
      format.pop_back();
    } else {
      format += std::to_string(value);
    }
  }
  const auto is_one_of = [&](std::string_view types) {
    return types.find(part.type) != std::string_view::npos;
  };
  if (part.type == '%') {
    return "%";
  }
  if (part.type == 's') {
    return formatted(format + 's', arguments.string().c_str());
  }
  const std::uint64_t word = arguments.number();
  if (part.type == 'p') {
    return formatted(format + 'p', reinterpret_cast<const void*>(word));
  }
  if (is_one_of("aAeEfFgG")) {
    return formatted(format + part.type, std::bit_cast<double>(word));
  }
  if (part.type == 'c') {
    return formatted(format + 'c', static_cast<int>(word));
  }
  if (!is_one_of("diouxX")) {
    return format.append(part.length) + part.type;
  }
  if (part.length.empty() || part.length == "h" || part.length == "hh") {
    return formatted(format.append(part.length) + part.type, static_cast<int>(word));
  }
  return formatted(format + "ll" + part.type, static_cast<long long>(word));
}

} // namespace

std::vector<conversion> parse_format(std::string_view format) {
  std::vector<conversion> parts;
  do {
    conversion& part = parts.emplace_back();
    part.text_before = take(format, format.find('%'));
    take(format, 1);
    part.options = take(format, format.find_first_not_of("-+ #0123456789.*"));
    part.length = take(format, format.find_first_not_of("hljztL"));
    part.type = format.empty() ? '\0' : take(format, 1).front();
  } while (parts.back().type != '\0');
  return parts;
}

printed read_print_log(const void* log) {
  const auto* const header = static_cast<const std::uint64_t*>(log);
  std::span words(header + 1, std::min(*header, print_log_words - 1));
  printed result{.is_complete = *header == words.size()};
  while (!words.empty() && words.front() != 0 && words.front() <= words.size()) {
    call_reader call(words.subspan(1, words.front() - 1));
    const std::string format = call.string();
    for (const conversion& part : parse_format(format)) {
      result.text += part.text_before;
      if (part.type != '\0') {
        result.text += convert(part, call);
      }
    }
    words = words.subspan(words.front());
  }
  return result;
}

} // namespace kiln::format
