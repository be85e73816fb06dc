// An operator-precedence parser. Its stacks are on the heap, so nesting has no limit.
#include "parser.hpp"

#include "../text.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>

namespace custom_force {
namespace {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_utf8_tail(char c) { return (c & 0xc0) == 0x80; }
constexpr bool is_name_part(char c) {
  return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80) != 0;
}

struct function {
  std::string_view name;
  int arguments;
  term (*build)(term a, term b, term c);
};

constexpr function functions[] = {
#define OPERATION(name, operands, code)                                                            \
  {#name, operands, [](term a, term b, term c) { return apply(operation::name, a, b, c); }},
#include "operations.def"
#undef OPERATION
    {"sec", 1, [](term a, term, term) { return 1 / apply(operation::cos, a); }},
    {"csc", 1, [](term a, term, term) { return 1 / apply(operation::sin, a); }},
    {"cot", 1, [](term a, term, term) { return 1 / apply(operation::tan, a); }},
    {"square", 1, [](term a, term, term) { return pow(a, 2); }},
    {"cube", 1, [](term a, term, term) { return pow(a, 3); }},
    {"recip", 1, [](term a, term, term) { return 1 / a; }}};

/// The table starts with the operations that are spelled as operators.
constexpr std::span named_functions = std::span(functions).subspan(
    static_cast<int>(operation::pow) - static_cast<int>(operation::add));

/// An operator that waits for its right operand, or an open parenthesis.
struct pending {
  std::string_view token;
  int precedence = 0; ///< 0 for a parenthesis.
  operation op = operation::constant;
  const function* callee = nullptr;
  std::size_t first_argument = 0;
};

/// Unary minus binds tighter than a product and looser than a power.
constexpr int negation_precedence = 3;
constexpr pending binary_operators[] = {{"+", 1, operation::add},
                                        {"-", 1, operation::subtract},
                                        {"*", 2, operation::multiply},
                                        {"/", 2, operation::divide},
                                        {"^", 4, operation::pow}};

struct parsed {
  term value;
  /// The first name in it without a value. That is an error only if the energy depends on it.
  std::string_view unknown;
};

class parser {
public:
  parser(std::string_view text, graph& nodes, const name_lookup& lookup)
      : text_(text), nodes_(nodes), lookup_(lookup) {}

  term formula() {
    std::string_view head = text_;
    for (std::size_t split = 0; (split = head.rfind(';')) != std::string_view::npos;) {
      definition(head.substr(split + 1));
      head = head.substr(0, split);
    }
    const auto [value, unknown] = expression(head);
    if (definitions_.contains(unknown)) {
      fail(unknown, in_quotes(unknown) + " has no value here: a definition must follow its uses");
    }
    if (!unknown.empty()) {
      fail(unknown, "unknown parameter " + in_quotes(unknown));
    }
    return value;
  }

private:
  /// `where` is a view into the formula.
  [[noreturn]] void fail(std::string_view where, const std::string& problem) const {
    constexpr std::size_t context = 50;
    const auto characters = [](std::string_view text) {
      return text.size() - std::ranges::count_if(text, is_utf8_tail);
    };
    const std::size_t offset = where.data() - text_.data();
    std::size_t first = offset - std::min(offset, context);
    std::size_t last = std::min(text_.size(), offset + context);
    for (; first < offset && is_utf8_tail(text_[first]); ++first) {
    }
    for (; last < text_.size() && is_utf8_tail(text_[last]); ++last) {
    }
    std::string excerpt(text_.substr(first, last - first));
    std::ranges::replace_if(excerpt, [](unsigned char c) { return c < ' '; }, ' ');
    throw input_error("formula, column " + std::to_string(characters(text_.substr(0, offset)) + 1) +
                      ": " + problem + "\n  " + excerpt + "\n  " +
                      std::string(characters(text_.substr(first, offset - first)), ' ') + "^");
  }

  [[noreturn]] void expected(const std::string& wanted, std::string_view token) const {
    fail(token, "expected " + wanted + ", found " + (token.empty() ? "the end" : in_quotes(token)));
  }

  /// Empty at the end of the current part.
  std::string_view next_token() {
    for (; !rest_.empty() && is_space(rest_.front()); rest_.remove_prefix(1)) {
    }
    const auto at = [&](std::size_t i) { return i < rest_.size() ? rest_[i] : '\0'; };
    std::size_t size = 0;
    if (is_digit(at(0)) || at(0) == '.') {
      for (; is_digit(at(size)) || at(size) == '.'; ++size) {
      }
      const std::size_t sign = at(size + 1) == '+' || at(size + 1) == '-' ? 1 : 0;
      if ((at(size) == 'e' || at(size) == 'E') && is_digit(at(size + 1 + sign))) {
        for (size += 1 + sign; is_digit(at(size)); ++size) {
        }
      }
    } else {
      for (; is_name_part(at(size)); ++size) {
      }
    }
    const std::string_view token = rest_.substr(0, std::max<std::size_t>(size, 1));
    rest_.remove_prefix(token.size());
    return token;
  }

  bool accept(std::string_view wanted) {
    const std::string_view before = rest_;
    if (next_token() == wanted) {
      return true;
    }
    rest_ = before;
    return false;
  }

  void definition(std::string_view part) {
    rest_ = part;
    const std::string_view name = next_token();
    if (name.empty()) {
      return;
    }
    if (!is_name(name)) {
      expected("a name to define", name);
    }
    if (!accept("=")) {
      expected("'=' after " + in_quotes(name), next_token());
    }
    const parsed value = expression(rest_);
    definitions_[name] = value;
  }

  parsed expression(std::string_view part) {
    rest_ = part;
    unknown_ = {};
    do {
      read_operand();
    } while (read_operator());
    return {pop_value(), unknown_};
  }

  /// Reads signs and openings up to and including a number or a name.
  void read_operand() {
    for (;;) {
      const std::string_view token = next_token();
      if (token == "-") {
        pending_.push_back({token, negation_precedence, operation::negate});
      } else if (token == "(") {
        pending_.push_back({token});
      } else if (is_name(token) && accept("(")) {
        open_call(token);
      } else if (token != "+") {
        values_.push_back(is_name(token) ? named_value(token) : number(token));
        return;
      }
    }
  }

  /// Reads closings up to and including an operator or a comma. False at the end.
  bool read_operator() {
    std::string_view token = next_token();
    for (; token == ")"; token = next_token()) {
      close(token);
    }
    if (const auto* binary = std::ranges::find(binary_operators, token, &pending::token);
        binary != std::end(binary_operators)) {
      const bool groups_from_right = binary->op == operation::pow;
      reduce(binary->precedence + (groups_from_right ? 1 : 0));
      pending_.push_back(*binary);
      return true;
    }
    reduce(1);
    if (token == "," && !pending_.empty() && pending_.back().callee) {
      return true;
    }
    if (!token.empty()) {
      expected("an operator", token);
    }
    if (!pending_.empty()) {
      fail(token, "missing ')'");
    }
    return false;
  }

  term number(std::string_view token) {
    if (token.empty() || !(is_digit(token[0]) || token[0] == '.')) {
      expected("a number, a name or '('", token);
    }
    const auto value = to_number(token);
    if (!value) {
      fail(token, in_quotes(token) + " is not a number that double precision can hold");
    }
    return nodes_.constant(*value);
  }

  term named_value(std::string_view name) {
    const auto defined = definitions_.find(name);
    parsed result{nodes_.constant(1), name};
    if (defined != definitions_.end()) {
      result = defined->second;
    } else if (const auto value = lookup_(name)) {
      result = {*value, {}};
    }
    if (unknown_.empty()) {
      unknown_ = result.unknown;
    }
    return result.value;
  }

  void open_call(std::string_view name) {
    const auto callee = std::ranges::find(named_functions, name, &function::name);
    if (callee == named_functions.end()) {
      std::string known;
      for (const function& other : named_functions) {
        known.append(" ").append(other.name);
      }
      fail(name, "unknown function " + in_quotes(name) + "; the functions are" + known);
    }
    pending_.push_back({.token = name, .callee = &*callee, .first_argument = values_.size()});
  }

  void close(std::string_view token) {
    reduce(1);
    if (pending_.empty()) {
      fail(token, "')' has no matching '('");
    }
    const pending opening = pending_.back();
    pending_.pop_back();
    if (!opening.callee) {
      return;
    }
    const int wanted = opening.callee->arguments;
    const auto given = static_cast<int>(values_.size() - opening.first_argument);
    if (given != wanted) {
      fail(opening.token, in_quotes(opening.token) + " takes " + std::to_string(wanted) +
                              (wanted == 1 ? " argument, not " : " arguments, not ") +
                              std::to_string(given));
    }
    const auto [a, b, c] = pop_values(given);
    values_.push_back(opening.callee->build(a, b, c));
  }

  /// Applies the waiting operators that bind at least as tightly as `precedence`.
  void reduce(int precedence) {
    for (; !pending_.empty() && pending_.back().precedence >= precedence; pending_.pop_back()) {
      const operation op = pending_.back().op;
      const auto [a, b, c] = pop_values(operand_count(op));
      values_.push_back(apply(op, a, b, c));
    }
  }

  term pop_value() {
    const term value = values_.back();
    values_.pop_back();
    return value;
  }

  std::array<term, 3> pop_values(int count) {
    std::array<term, 3> operands{};
    while (count-- > 0) {
      operands[count] = pop_value();
    }
    return operands;
  }

  std::string_view text_;
  graph& nodes_;
  const name_lookup& lookup_;
  std::unordered_map<std::string_view, parsed> definitions_;
  std::string_view rest_;
  std::string_view unknown_;
  std::vector<term> values_;
  std::vector<pending> pending_;
};

} // namespace

term parse_formula(std::string_view text, graph& nodes, const name_lookup& lookup) {
  return parser(text, nodes, lookup).formula();
}

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_name_part);
}

} // namespace custom_force
