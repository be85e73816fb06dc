// An operator-precedence parser. Its stacks are on the heap, so nesting has no limit.
#include "parser.hpp"

#include "base/error.hpp"
#include "spelling.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>

namespace kiln::formulas {
namespace {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_utf8_tail(char c) { return (c & 0xc0) == 0x80; }
constexpr bool is_name_part(char c) {
  return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80) != 0;
}

term apply_to(operation op, std::span<const term> operands) {
  std::array<term, 3> all{};
  std::ranges::copy(operands, all.begin());
  return apply(op, all[0], all[1], all[2]);
}

std::vector<function> built_in_functions() {
  std::vector<function> all;
  const auto add_operation = [&](const char* name, std::size_t operands, operation op) {
    if (op >= operation::pow) {
      all.push_back({name, operands, [op](auto given, auto&) { return apply_to(op, given); }});
    }
  };
#define OPERATION(name, operands, code) add_operation(#name, operands, operation::name);
#include "operations.def"
#undef OPERATION
  const auto add = [&](const char* name, term (*build)(term)) {
    all.push_back({name, 1, [build](auto given, auto&) { return build(given[0]); }});
  };
  add("sec", [](term a) { return 1 / apply(operation::cos, a); });
  add("csc", [](term a) { return 1 / apply(operation::sin, a); });
  add("cot", [](term a) { return 1 / apply(operation::tan, a); });
  add("square", [](term a) { return pow(a, 2); });
  add("cube", [](term a) { return pow(a, 3); });
  add("recip", [](term a) { return 1 / a; });
  return all;
}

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

/// A name that the formula takes from outside. Having no value is an error only in a part that
/// the result uses.
struct outside_name {
  std::string_view name;
  std::string_view where;
  bool has_value;
};

/// The expression between two semicolons.
struct part {
  term value;
  std::vector<outside_name> names;
  std::vector<std::size_t> parts_used; ///< All were parsed earlier.
};

class parser {
public:
  parser(std::string_view text, graph& nodes, const name_lookup& lookup,
         std::span<const function> more_functions)
      : text_(text), nodes_(nodes), lookup_(lookup), functions_(built_in_functions()) {
    functions_.insert(functions_.end(), more_functions.begin(), more_functions.end());
  }

  parsed_formula formula() {
    std::string_view head = text_;
    for (std::size_t split = 0; (split = head.rfind(';')) != std::string_view::npos;) {
      definition(head.substr(split + 1));
      head = head.substr(0, split);
    }
    expression(head);
    return {parts_.back().value, names_used()};
  }

private:
  std::vector<std::string_view> names_used() const {
    std::vector<std::string_view> names;
    std::unordered_set<std::string_view> seen;
    std::vector<bool> is_used(parts_.size());
    is_used.back() = true;
    for (std::size_t i = parts_.size(); i-- > 0;) {
      if (!is_used[i]) {
        continue;
      }
      for (const std::size_t other : parts_[i].parts_used) {
        is_used[other] = true;
      }
      for (const auto& [name, where, has_value] : parts_[i].names) {
        if (!has_value) {
          fail(where,
               definitions_.contains(name)
                   ? in_quotes(name) + " has no value here: a definition must follow its uses"
                   : "unknown parameter " + in_quotes(name));
        }
        if (seen.insert(name).second) {
          names.push_back(name);
        }
      }
    }
    return names;
  }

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
    kiln::fail(errc::build, "formula, column ", characters(text_.substr(0, offset)) + 1, ": ",
               problem, "\n  ", excerpt, "\n  ",
               std::string(characters(text_.substr(first, offset - first)), ' '), "^");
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

  void definition(std::string_view text) {
    rest_ = text;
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
    expression(rest_);
    definitions_[name] = parts_.size() - 1;
  }

  /// Adds a part.
  void expression(std::string_view text) {
    rest_ = text;
    parts_.emplace_back();
    do {
      read_operand();
    } while (read_operator());
    parts_.back().value = values_.back();
    values_.pop_back();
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
        values_.push_back(is_name(token) ? named_value(token, token) : number(token));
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

  term named_value(std::string_view name, std::string_view where) {
    if (const auto defined = definitions_.find(name); defined != definitions_.end()) {
      parts_.back().parts_used.push_back(defined->second);
      return parts_[defined->second].value;
    }
    const std::optional<term> value = lookup_(name);
    parts_.back().names.push_back({name, where, value.has_value()});
    return value ? *value : nodes_.constant(1);
  }

  void open_call(std::string_view name) {
    const auto callee = std::ranges::find(functions_, name, &function::name);
    if (callee == functions_.end()) {
      std::string known;
      for (const function& other : functions_) {
        known.append(" ").append(other.name);
      }
      fail(name, "unknown function " + in_quotes(name) + "; the functions are" + known);
    }
    if (!callee->lacks.empty()) {
      fail(name, in_quotes(name) + " needs " + callee->lacks);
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
    const std::size_t wanted = opening.callee->arguments;
    const std::size_t given = values_.size() - opening.first_argument;
    if (given != wanted) {
      fail(opening.token, in_quotes(opening.token) + " takes " + std::to_string(wanted) +
                              (wanted == 1 ? " argument, not " : " arguments, not ") +
                              std::to_string(given));
    }
    const name_reader read = [&](std::string_view name) {
      return named_value(name, opening.token);
    };
    replace_last(given, opening.callee->build(std::span(values_).last(given), read));
  }

  /// Applies the waiting operators that bind at least as tightly as `precedence`.
  void reduce(int precedence) {
    for (; !pending_.empty() && pending_.back().precedence >= precedence; pending_.pop_back()) {
      const operation op = pending_.back().op;
      const std::size_t count = operand_count(op);
      replace_last(count, apply_to(op, std::span(values_).last(count)));
    }
  }

  void replace_last(std::size_t count, term value) {
    values_.resize(values_.size() - count);
    values_.push_back(value);
  }

  std::string_view text_;
  graph& nodes_;
  const name_lookup& lookup_;
  std::vector<function> functions_;
  std::vector<part> parts_;
  std::unordered_map<std::string_view, std::size_t> definitions_; ///< Indices of parts.
  std::string_view rest_;
  std::vector<term> values_;
  std::vector<pending> pending_;
};

} // namespace

parsed_formula parse_formula(std::string_view text, graph& nodes, const name_lookup& lookup,
                             std::span<const function> more_functions) {
  return parser(text, nodes, lookup, more_functions).formula();
}

bool is_built_in_function(std::string_view name) {
  return std::ranges::count(built_in_functions(), name, &function::name) != 0;
}

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_name_part);
}

} // namespace kiln::formulas
