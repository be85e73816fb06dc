// Writes a graph as straight-line C++, turning powers and repeated divisions into products.
#include "codegen.hpp"

#include "../text.hpp"

#include <cctype>
#include <cmath>

namespace custom_force {
namespace {

/// Rounding errors grow with the exponent, so beyond this the library's pow is used.
constexpr double largest_multiplied_power = 64;

constexpr std::string_view patterns[] = {
    "",
    "",
#define OPERATION(name, operands, code) #code,
#include "operations.def"
#undef OPERATION
};

std::string literal(double value) {
  std::string text = to_text(value);
  if (text.find_first_of(".e") == std::string::npos) {
    text += ".0";
  }
  return value < 0 ? "(" + text + ")" : text;
}

bool jumps(operation op) {
  using enum operation;
  return op == floor || op == ceil || op == step || op == delta || op == select;
}

class writer {
public:
  writer(std::span<const term> roots, std::span<const variable_code> variables)
      : nodes_(*roots.front().owner), variables_(variables), needed_(nodes_.needed_by(roots)),
        varies_(nodes_.size()), divisions_by_(nodes_.size()), names_(nodes_.size()) {
    std::vector<term> conditions;
    for_each_needed([&](node_id id, const node& entry) {
      varies_[id] = entry.op == operation::variable && !variable(entry).is_parameter;
      for (int i = 0; i < operand_count(entry.op); ++i) {
        varies_[id] = varies_[id] || varies_[entry.operands[i]];
      }
      if (entry.op == operation::divide) {
        ++divisions_by_[entry.operands[1]];
      } else if (jumps(entry.op)) {
        conditions.push_back({roots.front().owner, entry.operands[0]});
      }
    });
    decides_jump_ = nodes_.needed_by(conditions);
    for_each_needed([&](node_id id, const node& entry) { names_[id] = write(id, entry); });
    for (const term root : roots) {
      code_.results.push_back(names_[root.id]);
    }
  }

  generated_code take() { return std::move(code_); }

private:
  template <typename Visit>
  void for_each_needed(Visit visit) {
    for (node_id id = 0; id < needed_.size(); ++id) {
      if (needed_[id]) {
        visit(id, nodes_[id]);
      }
    }
  }

  const variable_code& variable(const node& entry) const {
    return variables_[static_cast<std::size_t>(entry.value)];
  }

  /// A name for the value of `expression`, declared once.
  std::string declare(const std::string& expression) {
    const auto [entry, is_new] = declared_.try_emplace(expression);
    if (is_new) {
      entry->second = "t" + std::to_string(declared_.size());
      code_.statements += "  const double " + entry->second + " = " + expression + ";\n";
    }
    return entry->second;
  }

  std::string reciprocal(const std::string& value) { return declare("1.0 / " + value); }

  std::string power(const std::string& base, int exponent) {
    if (exponent == 1) {
      return base;
    }
    if (exponent % 2 != 0) {
      return declare(power(base, exponent - 1) + " * " + base);
    }
    const std::string root = power(base, exponent / 2);
    return declare(root + " * " + root);
  }

  std::string write(node_id id, const node& entry) {
    const auto [a, b, c] = entry.operands;
    if (entry.op == operation::constant) {
      return literal(entry.value);
    }
    if (entry.op == operation::variable) {
      return declare(variable(entry).text);
    }
    if (entry.op == operation::pow && nodes_[b].op == operation::constant) {
      const double exponent = nodes_[b].value;
      const double size = std::abs(exponent);
      if (size == std::floor(size) && size <= largest_multiplied_power) {
        const std::string product = power(names_[a], static_cast<int>(size));
        return exponent < 0 ? reciprocal(product) : product;
      }
    }
    // A product with the reciprocal may be an ulp off, which must not move floor(x/3) at x = 3.
    if (entry.op == operation::divide && varies_[id] && !decides_jump_[id] &&
        (!varies_[b] || divisions_by_[b] > 1)) {
      const std::string factor = reciprocal(names_[b]);
      return declare(names_[a] + " * " + factor);
    }
    return declare(fill_pattern(entry));
  }

  /// The operation's C++, with its operands in place of the words a, b and c.
  std::string fill_pattern(const node& entry) const {
    std::string_view pattern = patterns[static_cast<int>(entry.op)];
    if (pattern.starts_with('(')) {
      pattern = pattern.substr(1, pattern.size() - 2);
    }
    const auto in_word = [&](std::size_t i) {
      return i < pattern.size() && std::isalnum(pattern[i]);
    };
    std::string text;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] >= 'a' && pattern[i] <= 'c' && !in_word(i - 1) && !in_word(i + 1)) {
        text += names_[entry.operands[pattern[i] - 'a']];
      } else {
        text += pattern[i];
      }
    }
    return text;
  }

  const graph& nodes_;
  std::span<const variable_code> variables_;
  std::vector<bool> needed_;
  std::vector<bool> varies_;
  std::vector<bool> decides_jump_;
  std::vector<int> divisions_by_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::string> declared_;
  generated_code code_;
};

} // namespace

generated_code generate_code(std::span<const term> roots,
                             std::span<const variable_code> variables) {
  return writer(roots, variables).take();
}

} // namespace custom_force
