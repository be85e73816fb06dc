// Parses the key=value pairs on the second line of an extended XYZ file.
#include "comment_line.hpp"

#include "../text.hpp"

#include <algorithm>
#include <optional>

namespace custom_force {
namespace {

constexpr std::string_view spaces = " \t\f\v";
constexpr std::string_view separators = " \t\f\v,;";
constexpr std::string_view ends_of_word = " \t\f\v,;=[]{}";

bool is_one_of(char character, std::string_view set) { return set.find(character) != set.npos; }

class parser {
public:
  explicit parser(std::string_view text) : rest_(text) {}

  comment_line parse() {
    for (skip(separators); !rest_.empty(); skip(separators)) {
      const std::size_t before = rest_.size();
      const std::optional<std::string> key = string();
      if (key && take('=')) {
        pair(*key);
      } else if (rest_.size() == before) {
        rest_.remove_prefix(1);
      }
    }
    return std::move(line_);
  }

private:
  bool is_at(std::string_view set) const { return !rest_.empty() && is_one_of(rest_[0], set); }

  void skip(std::string_view set) {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(set)));
  }

  /// Passes `wanted` and the spaces before it, if it comes next.
  bool take(char wanted) {
    const std::size_t at = rest_.find_first_not_of(spaces);
    const bool found = at != rest_.npos && rest_[at] == wanted;
    rest_.remove_prefix(found ? at + 1 : 0);
    return found;
  }

  void note(std::string_view where, const char* fault) {
    if (line_.fault.empty()) {
      line_.fault = in_quotes(where) + " " + fault;
    }
  }

  /// The text up to the first of `ends` that has no backslash before it.
  std::string until(std::string_view ends) {
    std::string text;
    while (!rest_.empty() && !is_at(ends)) {
      const bool is_escape = rest_[0] == '\\' && rest_.size() > 1;
      rest_.remove_prefix(is_escape ? 1 : 0);
      text += is_escape && rest_[0] == 'n' ? '\n' : rest_[0];
      rest_.remove_prefix(1);
    }
    return text;
  }

  /// ASE also quotes with apostrophes, which to the specification are ordinary characters. They
  /// count as quotes where the two readings find the same pairs.
  bool is_at_apostrophes() const {
    const std::size_t end = is_at("'") ? rest_.find_first_of("'=", 1) : rest_.npos;
    return end != rest_.npos && rest_[end] == '\'' &&
           (end + 1 == rest_.size() || is_one_of(rest_[end + 1], ends_of_word));
  }

  /// A quoted or a bare string, if one starts here.
  std::optional<std::string> string() {
    const std::string_view start = rest_;
    if (!is_at("\"") && !is_at_apostrophes()) {
      std::string word = until(ends_of_word);
      return word.empty() ? std::nullopt : std::optional(std::move(word));
    }
    rest_.remove_prefix(1);
    std::string text = until(start.substr(0, 1));
    if (!take(start[0])) {
      note(start, "has no closing quote");
      rest_ = start.substr(1);
      return std::nullopt;
    }
    if (!rest_.empty() && !is_at(ends_of_word)) {
      note(start, "goes on after its closing quote; write a quote inside a string as \\\"");
    }
    return text;
  }

  /// Whether a key comes next, so that what went before it has ended.
  bool is_at_key() const {
    parser ahead(rest_);
    return ahead.string() && ahead.take('=');
  }

  /// Reads the elements that follow an opening bracket, and the closing one.
  bool elements_until(char closing, std::vector<std::string>& elements) {
    for (skip(separators); !take(closing); skip(separators)) {
      std::optional<std::string> element = string();
      if (!element) {
        return false;
      }
      elements.push_back(*std::move(element));
    }
    return true;
  }

  /// Reads what follows the opening bracket of a vector or a matrix.
  bool array(key_value& value) {
    std::size_t columns = 0;
    for (; take('['); skip(separators)) {
      if (!elements_until(']', value.elements)) {
        return false;
      }
      columns = ++value.rows == 1 ? value.elements.size() : columns;
      if (value.elements.size() != value.rows * columns) {
        return false;
      }
    }
    return value.rows == 0 ? elements_until(']', value.elements) : take(']');
  }

  /// People leave out the quotes around an array. Stopping at its first element would misread it.
  void add_unquoted_elements(std::vector<std::string>& elements) {
    const bool is_numeric = to_number(elements.front()).has_value();
    if (!is_numeric && !to_logical(elements.front())) {
      return;
    }
    while (true) {
      parser ahead(rest_);
      ahead.skip(separators);
      const std::string word = ahead.until(ends_of_word);
      if (!(is_numeric ? to_number(word).has_value() : to_logical(word).has_value()) ||
          ahead.take('=')) {
        return;
      }
      elements.push_back(word);
      rest_ = ahead.rest_;
    }
  }

  /// Reads what follows the equals sign.
  void pair(const std::string& key) {
    const bool is_spaced = is_at(spaces);
    skip(spaces);
    const std::string_view start = rest_;
    key_value value{.key = key};
    if (is_at("[{")) {
      if (!(take('[') ? array(value) : take('{') && elements_until('}', value.elements))) {
        note(start, "has no closing bracket, or has rows of different lengths");
        rest_ = start;
        return;
      }
    } else if (is_at("\"") || is_at_apostrophes()) {
      if (is_spaced && is_at_key()) {
        return;
      }
      const std::optional<std::string> text = string();
      if (!text) {
        return;
      }
      for (const std::string_view element : split(*text, " \t,[]")) {
        value.elements.emplace_back(element);
      }
    } else if (is_at_key()) {
      if (!is_spaced) {
        note(start, "has an equals sign in a value that is not quoted");
      }
      return;
    } else if (std::optional<std::string> word = string()) {
      value.elements.push_back(*std::move(word));
      add_unquoted_elements(value.elements);
    }
    value.text = start.substr(0, start.size() - rest_.size());
    line_.pairs.push_back(std::move(value));
  }

  std::string_view rest_;
  comment_line line_;
};

} // namespace

comment_line parse_comment_line(std::string_view text) { return parser(text).parse(); }

} // namespace custom_force
