// Reads a file, and splits it into lines.
#include "lines.hpp"

#include "text.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

namespace custom_force {
namespace {

/// Drops a byte-order mark. Only ASCII matters in these formats, so UTF-16 is simply narrowed.
std::string decode(std::string_view bytes) {
  const bool little_endian = bytes.starts_with("\xff\xfe");
  if (!little_endian && !bytes.starts_with("\xfe\xff")) {
    return std::string(bytes.substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0));
  }
  std::string text;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    text += bytes[i + (little_endian ? 1 : 0)] == 0 ? bytes[i + (little_endian ? 0 : 1)] : '?';
  }
  return text;
}

} // namespace

text_file::text_file(std::string_view bytes, std::string name)
    : text_(decode(bytes)), name_(std::move(name)) {
  std::string_view rest = text_;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view content = rest.substr(0, rest.find_first_of("\r\n"));
    if (!trimmed(content).empty()) {
      lines_.push_back({number, trimmed(content)});
    }
    rest.remove_prefix(content.size());
    rest.remove_prefix(std::min<std::size_t>(rest.size(), rest.starts_with("\r\n") ? 2 : 1));
  }
  if (lines_.empty()) {
    throw input_error(name_ + ": the file is empty");
  }
}

std::string text_file::describe(const line& where, const std::string& problem) const {
  return name_ + ", line " + std::to_string(where.number) + ": " + problem;
}

void text_file::fail(const line& where, const std::string& problem) const {
  throw input_error(describe(where, problem));
}

double text_file::number(const line& where, std::string_view field) const {
  const auto value = to_number(field);
  if (!value) {
    fail(where, not_a_number(field));
  }
  return *value;
}

std::string not_a_number(std::string_view field) {
  return in_quotes(field) + " is not a finite number" +
         (field.find_first_of(", \t") != field.npos
              ? "; write decimals with a point, and separate values with spaces"
              : "");
}

std::string read_bytes(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  std::string text;
  char block[1 << 16];
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    text.append(block, std::fread(block, 1, sizeof block, file.get()));
    // No text, even in UTF-16, has such a run; stopping here also ends endless devices.
    if (text.find(std::string(4, '\0'), text.size() - std::min(text.size(), sizeof block)) !=
        text.npos) {
      throw input_error(path + ": this is not a text file");
    }
  }
  if (!file || std::ferror(file.get())) {
    throw input_error("cannot read " + path + ": " + std::strerror(errno));
  }
  return text;
}

} // namespace custom_force
