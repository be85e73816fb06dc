// Reads NIST's configuration format, XYZ and extended XYZ.
#include "../lines.hpp"
#include "../text.hpp"
#include "comment_line.hpp"
#include "configuration.hpp"

#include <algorithm>
#include <cmath>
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

/// Neighbouring fields that Properties names together.
struct field_group {
  std::string_view name;
  bool is_logical;
  std::size_t first;
  std::size_t width;
};

/// Which fields of a particle's line hold what.
struct layout {
  std::size_t position = 1;
  std::size_t count = 4;
  bool allows_more = false;
  const char* description = "";
  std::vector<field_group> parameters;
};

class reader : text_file {
public:
  using text_file::text_file;

  configuration read() {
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
  std::size_t count(const line& where, std::string_view field, const std::string& meaning) const {
    const auto value = to_number(field);
    if (!value || *value < 1 || *value > 0x1p53 || *value != std::floor(*value)) {
      fail(where, meaning + " must be a positive whole number, not " + in_quotes(field));
    }
    return static_cast<std::size_t>(*value);
  }

  void check_length(const line& where, double length) const {
    if (length <= 0) {
      fail(where, "a box length must be positive, not " + to_text(length));
    }
  }

  void read_nist(const fields& lengths) {
    for (int axis = 0; axis < 3; ++axis) {
      result_.box[axis][axis] = number(lines_[0], lengths[axis]);
      check_length(lines_[0], result_.box[axis][axis]);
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
        check_length(comment, length);
        std::ranges::replace_if(
            edge, [&](double part) { return std::abs(part) <= 1e-14 * length; }, 0.0);
        result_.box[axis] = edge;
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
      } else {
        columns.parameters.push_back(
            {parts[i], same_word(parts[i + 1], "L"), columns.count, width});
      }
      columns.count = std::min(columns.count + width, text().size());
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
      read_parameters(row, parts, columns.parameters);
    }
    if (rows.size() > particles) {
      fail(rows[particles], "found " + in_quotes(rows[particles].text) + " after " + announced +
                                " that the file announces; it must hold one configuration");
    }
    if (const std::string cut = find_cut_number(rows, columns.position + 2); !cut.empty()) {
      throw input_error(cut);
    }
    if (!result_.columns.empty() && result_.columns.back().problem.empty()) {
      const field_group& last = columns.parameters.back();
      result_.columns.back().problem = find_cut_number(rows, last.first + last.width - 1);
    }
  }

  /// A value that is no number is an error only once a formula uses its column.
  void read_parameters(const line& row, const fields& parts, std::span<const field_group> groups) {
    std::size_t index = 0;
    for (const auto& [name, is_logical, first, width] : groups) {
      for (std::size_t i = 0; i < width; ++i, ++index) {
        if (index == result_.columns.size()) {
          const std::string part = width == 3 ? std::string(1, "xyz"[i]) : std::to_string(i + 1);
          result_.columns.push_back({std::string(name) + (width == 1 ? "" : "_" + part)});
        }
        column& parameter = result_.columns[index];
        if (!parameter.problem.empty()) {
          continue;
        }
        const std::string_view field = parts[first + i];
        if (const auto value =
                is_logical ? std::optional<double>(to_logical(field)) : to_number(field)) {
          parameter.values.push_back(*value);
        } else {
          parameter.problem = describe(row, not_a_number(field));
        }
      }
    }
  }

  /// A file cut inside its last number still parses. That shows when nothing follows the number,
  /// and it is shorter than the fixed format of the others in its column. Returns the
  /// message, or nothing.
  std::string find_cut_number(std::span<const line> rows, std::size_t column) const {
    constexpr std::size_t shortest_fixed_format = 5;
    const auto fraction_width = [&](const line& row) {
      const std::string_view field = split(row.text)[column];
      return field.size() - std::min(field.size(), field.find('.'));
    };
    const std::string_view last = split(rows.back().text)[column];
    if (rows.size() < 2 || last.data() + last.size() != text().data() + text().size()) {
      return {};
    }
    const std::size_t width = fraction_width(rows.front());
    if (width >= shortest_fixed_format && fraction_width(rows.back()) < width &&
        std::ranges::all_of(rows.first(rows.size() - 1),
                            [&](const line& row) { return fraction_width(row) == width; })) {
      return describe(rows.back(), "the file seems truncated inside " + in_quotes(last) +
                                       "; if it is complete, end it with a newline");
    }
    return {};
  }

  const std::vector<line>& lines_ = lines();
  configuration result_;
};

} // namespace

configuration parse_configuration(std::string_view text, const std::string& file_name) {
  return reader(text, file_name).read();
}

configuration read_configuration(const std::string& path) {
  return parse_configuration(read_bytes(path), path);
}

} // namespace custom_force
