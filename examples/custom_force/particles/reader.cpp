// Reads NIST's configuration format, XYZ and extended XYZ.
#include "../text.hpp"
#include "configuration.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <span>

namespace custom_force {
namespace {

constexpr auto npos = std::string_view::npos;
using fields = std::vector<std::string_view>;

fields split(std::string_view text, std::string_view separators = " \t\f\v") {
  fields parts;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != npos;) {
    parts.push_back(text.substr(at, text.find_first_of(separators, at) - at));
    at += parts.back().size();
  }
  return parts;
}

bool same_word(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, {}, [](unsigned char c) { return std::tolower(c); });
}

/// The value of `key=value` or `key="a value"` in an extended XYZ comment.
std::optional<std::string_view> find_setting(std::string_view comment, std::string_view key) {
  while (!(comment = trimmed(comment)).empty()) {
    const std::string_view name = comment.substr(0, comment.find_first_of("= \t"));
    comment = trimmed(comment.substr(name.size()));
    if (!comment.starts_with('=')) {
      continue;
    }
    comment = trimmed(comment.substr(1));
    constexpr std::string_view openings = "\"'{[";
    constexpr std::string_view closings[] = {"\"", "'", "}", "]"};
    const std::size_t quote = comment.empty() ? npos : openings.find(comment[0]);
    const std::string_view closing = quote == npos               ? " \t"
                                     : comment.starts_with("[[") ? "]]"
                                                                 : closings[quote];
    comment.remove_prefix(quote == npos ? 0 : 1);
    const std::string_view value =
        comment.substr(0, quote == npos ? comment.find_first_of(closing) : comment.find(closing));
    if (same_word(name, key)) {
      return value;
    }
    comment.remove_prefix(std::min(comment.size(), value.size() + 1));
  }
  return std::nullopt;
}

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

struct line {
  std::size_t number;
  std::string_view text;
};

/// Which fields of a particle's line hold what.
struct layout {
  std::size_t position = 1;
  std::size_t count = 4;
  bool allows_more = false;
  const char* description = "";
};

class reader {
public:
  reader(std::string_view bytes, const std::string& file_name)
      : text_(decode(bytes)), file_name_(file_name) {
    std::string_view rest = text_;
    for (std::size_t number = 1; !rest.empty(); ++number) {
      const std::string_view content = rest.substr(0, rest.find_first_of("\r\n"));
      if (!trimmed(content).empty()) {
        lines_.push_back({number, trimmed(content)});
      }
      rest.remove_prefix(content.size());
      rest.remove_prefix(std::min<std::size_t>(rest.size(), rest.starts_with("\r\n") ? 2 : 1));
    }
  }

  configuration read() {
    if (lines_.empty()) {
      throw input_error(file_name_ + ": the file is empty");
    }
    const fields first = split(lines_[0].text);
    if (first.size() == 1 && to_number(first[0])) {
      read_xyz();
    } else if (first.size() == 3 && to_number(first[0])) {
      read_nist(first);
    } else {
      fail(lines_[0], "expected a particle count (XYZ) or three box lengths (NIST), found " +
                          in_quotes(lines_[0].text));
    }
    return std::move(result_);
  }

private:
  [[noreturn]] void fail(const line& where, const std::string& problem) const {
    throw input_error(file_name_ + ", line " + std::to_string(where.number) + ": " + problem);
  }

  double number(const line& where, std::string_view field) const {
    const auto value = to_number(field);
    if (!value) {
      fail(where, in_quotes(field) + " is not a finite number" +
                      (field.find(',') != npos ? "; write decimals with a point, and separate "
                                                 "values with spaces"
                                               : ""));
    }
    return *value;
  }

  std::size_t count(const line& where, std::string_view field, const std::string& meaning) const {
    const auto value = to_number(field);
    if (!value || *value < 1 || *value > 0x1p53 || *value != std::floor(*value)) {
      fail(where, meaning + " must be a positive whole number, not " + in_quotes(field));
    }
    return static_cast<std::size_t>(*value);
  }

  void set_period(const line& where, int axis, double length) {
    if (length <= 0) {
      fail(where, "a box length must be positive, not " + to_text(length));
    }
    result_.box[axis] = length;
  }

  void read_nist(const fields& lengths) {
    for (int axis = 0; axis < 3; ++axis) {
      set_period(lines_[0], axis, number(lines_[0], lengths[axis]));
    }
    if (lines_.size() < 2) {
      fail(lines_[0], "the file is truncated: it ends before the particle count");
    }
    read_particles(2, count(lines_[1], lines_[1].text, "the particle count"),
                   {.description = "an index, x, y and z"});
  }

  void read_xyz() {
    const std::size_t particles = count(lines_[0], lines_[0].text, "the particle count");
    layout columns{.allows_more = true, .description = "an element, x, y and z"};
    // After a blank line comes either the first particle, if the comment was empty, or the comment.
    const bool has_comment = lines_.size() > 1 && (lines_[1].number == lines_[0].number + 1 ||
                                                   !looks_like_particle(lines_[1]));
    if (has_comment) {
      read_lattice(lines_[1]);
      if (const auto properties = find_setting(lines_[1].text, "properties")) {
        columns = read_properties(lines_[1], *properties);
      }
    }
    read_particles(has_comment ? 2 : 1, particles, columns);
  }

  static bool looks_like_particle(const line& candidate) {
    const fields parts = split(candidate.text);
    return parts.size() >= 4 && candidate.text.find('=') == npos && to_number(parts[1]) &&
           to_number(parts[2]) && to_number(parts[3]);
  }

  std::array<bool, 3> read_periodic_axes(const line& comment, bool by_default) const {
    const auto setting = find_setting(comment.text, "pbc");
    if (!setting) {
      return {by_default, by_default, by_default};
    }
    const fields flags = split(*setting, " \t,");
    std::array<bool, 3> periodic{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::string_view flag = flags.size() == 3 ? flags[axis] : trimmed(*setting);
      periodic[axis] = same_word(flag, "t") || same_word(flag, "true") || flag == "1";
      if (!periodic[axis] && !same_word(flag, "f") && !same_word(flag, "false") && flag != "0") {
        fail(comment, "pbc must be three of T and F, not " + in_quotes(*setting));
      }
    }
    return periodic;
  }

  void read_lattice(const line& comment) {
    const auto setting = find_setting(comment.text, "lattice");
    if (!setting) {
      return;
    }
    const fields entries = split(*setting, " \t,[]");
    // A free-form comment may well say "lattice=fcc".
    if (entries.size() == 1 && comment.text.find('"') == npos) {
      return;
    }
    if (entries.size() != 9) {
      fail(comment, "Lattice must hold nine numbers, not " + in_quotes(*setting));
    }
    const std::array<bool, 3> periodic = read_periodic_axes(comment, true);
    for (int axis = 0; axis < 3; ++axis) {
      vector3 edge{};
      for (int i = 0; i < 3; ++i) {
        edge[i] = number(comment, entries[3 * axis + i]);
      }
      if (periodic[axis]) {
        // Writers that compute the vectors from angles leave cos(90 degrees) off the diagonal.
        const double length = std::hypot(edge[0], edge[1], edge[2]);
        const double skew = std::hypot(edge[(axis + 1) % 3], edge[(axis + 2) % 3]);
        result_.is_skewed = result_.is_skewed || skew > 1e-14 * length;
        set_period(comment, axis, length);
      }
    }
  }

  /// `properties` lists name:type:width for each group of columns.
  layout read_properties(const line& comment, std::string_view properties) const {
    const fields parts = split(properties, ":");
    layout columns{.position = npos, .count = 0, .description = "those that Properties lists"};
    for (std::size_t i = 0; i + 2 < parts.size(); i += 3) {
      const std::size_t width = count(comment, parts[i + 2], "a width in Properties");
      if ((same_word(parts[i], "pos") || same_word(parts[i], "positions")) && width == 3) {
        columns.position = columns.count;
      }
      columns.count = std::min(columns.count + width, text_.size());
    }
    if (columns.position == npos || columns.position + 3 > columns.count || parts.size() % 3 != 0) {
      fail(comment, "Properties must list name:type:width groups, one of them pos:R:3");
    }
    return columns;
  }

  void read_particles(std::size_t first, std::size_t particles, const layout& columns) {
    const std::span rows = std::span(lines_).subspan(first);
    const std::string announced = "the " + std::to_string(particles) + " particles";
    if (rows.size() < particles) {
      fail(lines_.back(), "the file is truncated: it holds " + std::to_string(rows.size()) +
                              " of " + announced + " that it announces");
    }
    for (const line& row : rows.first(particles)) {
      const fields parts = split(row.text);
      if (parts.size() < columns.count || (parts.size() > columns.count && !columns.allows_more)) {
        fail(row, "expected " + std::to_string(columns.count) + " fields (" + columns.description +
                      "), found " + std::to_string(parts.size()) + " in " + in_quotes(row.text));
      }
      const auto at = [&](int axis) { return number(row, parts[columns.position + axis]); };
      result_.positions.push_back({at(0), at(1), at(2)});
    }
    if (rows.size() > particles) {
      fail(rows[particles], "found " + in_quotes(rows[particles].text) + " after " + announced +
                                " that the file announces; it must hold one configuration");
    }
    reject_cut_number(rows, columns.position + 2);
  }

  /// A file cut inside its last number still parses. That shows when nothing follows the number,
  /// and it is shorter than the fixed format of the others in its column.
  void reject_cut_number(std::span<const line> rows, std::size_t column) const {
    constexpr std::size_t shortest_fixed_format = 5;
    const auto fraction_width = [&](const line& row) {
      const std::string_view field = split(row.text)[column];
      return field.size() - std::min(field.size(), field.find('.'));
    };
    const std::string_view last = split(rows.back().text)[column];
    if (rows.size() < 2 || last.data() + last.size() != text_.data() + text_.size()) {
      return;
    }
    const std::size_t width = fraction_width(rows.front());
    if (width >= shortest_fixed_format && fraction_width(rows.back()) < width &&
        std::ranges::all_of(rows.first(rows.size() - 1),
                            [&](const line& row) { return fraction_width(row) == width; })) {
      fail(rows.back(), "the file seems truncated inside " + in_quotes(last) +
                            "; if it is complete, end it with a newline");
    }
  }

  std::string text_;
  const std::string& file_name_;
  std::vector<line> lines_; ///< Those that are not blank.
  configuration result_;
};

} // namespace

configuration parse_configuration(std::string_view text, const std::string& file_name) {
  return reader(text, file_name).read();
}

configuration read_configuration(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  std::string text;
  char block[1 << 16];
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    text.append(block, std::fread(block, 1, sizeof block, file.get()));
    // No text, even in UTF-16, has such a run; stopping here also ends endless devices.
    if (text.find(std::string(4, '\0'), text.size() - std::min(text.size(), sizeof block)) !=
        npos) {
      throw input_error(path + ": this is not a text file");
    }
  }
  if (!file || std::ferror(file.get())) {
    throw input_error("cannot read " + path + ": " + std::strerror(errno));
  }
  return parse_configuration(text, path);
}

} // namespace custom_force
