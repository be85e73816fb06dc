// Reads NIST's configuration format, XYZ and extended XYZ.
#include "../text.hpp"
#include "comment_line.hpp"
#include "configuration.hpp"

#include <algorithm>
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

/// Whether `text` has `key` before an equals sign, be it inside a string or a longer word.
bool mentions(std::string_view text, std::string_view key) {
  for (std::size_t at = 0; (at = text.find('=', at)) != npos; ++at) {
    const std::string_view before =
        text.substr(0, text.substr(0, at).find_last_not_of(" \t\"") + 1);
    if (before.size() >= key.size() && same_word(before.substr(before.size() - key.size()), key)) {
      return true;
    }
  }
  return false;
}

/// A comment in free text may well say "lattice=fcc" or "lattice=5.26".
bool is_like_lattice(const key_value& pair) {
  return pair.elements.size() > 1
             ? std::ranges::any_of(pair.elements,
                                   [](auto& part) { return to_number(part).has_value(); })
             : pair.text.starts_with("\u201c") || pair.text.starts_with("\u201d");
}

bool is_like_properties(const key_value& pair) { return pair.text.find(':') != npos; }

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
      const comment_line comment = parse_comment_line(lines_[1].text);
      const key_value* properties = find(comment, "Properties", false, is_like_properties);
      if (const key_value* lattice =
              find(comment, "Lattice", properties != nullptr, is_like_lattice)) {
        read_lattice(*lattice, find(comment, "pbc", true, [](const key_value&) { return true; }));
      }
      if (properties != nullptr) {
        columns = read_properties(*properties);
      }
    }
    read_particles(has_comment ? 2 : 1, particles, columns);
  }

  static bool looks_like_particle(const line& candidate) {
    const fields parts = split(candidate.text);
    return parts.size() >= 4 && candidate.text.find('=') == npos && to_number(parts[1]) &&
           to_number(parts[2]) && to_number(parts[3]);
  }

  /// The pair for `key`, or null. The specification's spelling wins over one in another case.
  /// A value that is not `plausible` is free text, unless its key has that spelling and either
  /// the file `is_extended` or the value is in quotes or brackets.
  const key_value* find(const comment_line& comment, const std::string& key, bool is_extended,
                        bool (*plausible)(const key_value&)) const {
    const key_value* found = nullptr;
    for (const bool exactly : {true, false}) {
      for (const key_value& pair : comment.pairs) {
        if (exactly ? pair.key != key : !same_word(pair.key, key)) {
          continue;
        }
        const bool is_enclosed = pair.text.find_first_of("\"[{") == 0;
        if (!plausible(pair) && !(exactly && (is_extended || is_enclosed))) {
          continue;
        }
        if (found != nullptr && found->elements != pair.elements) {
          fail(lines_[1], key + " is given twice, as " + in_quotes(found->text) + " and as " +
                              in_quotes(pair.text) + "; remove one");
        }
        found = &pair;
      }
      if (found != nullptr) {
        return found;
      }
    }
    if (!comment.fault.empty() && mentions(lines_[1].text, key)) {
      fail(lines_[1], key + " cannot be read: " + comment.fault);
    }
    return nullptr;
  }

  std::array<bool, 3> read_periodic_axes(const key_value& pbc) const {
    const std::vector<std::string>& flags = pbc.elements;
    if ((flags.size() != 1 && flags.size() != 3) ||
        !std::ranges::all_of(flags, [](auto& flag) { return to_logical(flag).has_value(); })) {
      fail(lines_[1], "pbc must be three of T and F, not " + in_quotes(pbc.text));
    }
    const auto along = [&](std::size_t axis) { return *to_logical(flags[axis % flags.size()]); };
    return {along(0), along(1), along(2)};
  }

  void read_lattice(const key_value& lattice, const key_value* pbc) {
    const line& comment = lines_[1];
    const std::vector<std::string>& entries = lattice.elements;
    const bool is_diagonal = entries.size() == 3 && lattice.rows == 0;
    if (!is_diagonal && (entries.size() != 9 || (lattice.rows != 0 && lattice.rows != 3))) {
      fail(comment, "Lattice must hold three vectors of three numbers, or three lengths, in plain "
                    "double quotes or in brackets and with decimal points; found " +
                        in_quotes(lattice.text));
    }
    const auto periodic = pbc != nullptr ? read_periodic_axes(*pbc) : std::array{true, true, true};
    for (int axis = 0; axis < 3; ++axis) {
      vector3 edge{};
      for (int i = 0; i < 3; ++i) {
        edge[i] = !is_diagonal ? number(comment, entries[3 * axis + i])
                  : i == axis  ? number(comment, entries[axis])
                               : 0;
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
  layout read_properties(const key_value& properties) const {
    const line& comment = lines_[1];
    const fields parts = split(properties.text, ":\"' \t");
    layout columns{.position = npos, .count = 0, .description = "those that Properties lists"};
    for (std::size_t i = 0; i + 2 < parts.size(); i += 3) {
      const std::size_t width = count(comment, parts[i + 2], "a width in Properties");
      if ((same_word(parts[i], "pos") || same_word(parts[i], "positions")) && width == 3) {
        if (columns.position != npos) {
          fail(comment, "Properties lists the positions twice; rename one of them");
        }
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
