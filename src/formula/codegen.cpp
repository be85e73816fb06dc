// Writes a graph as straight-line C++, turning powers and repeated divisions into products.
#include "codegen.hpp"

#include "base/error.hpp"
#include "spelling.hpp"

#include <cctype>
#include <cmath>

namespace kiln::formulas {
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

bool jumps(operation op) {
  using enum operation;
  return op == less || op == index || op == floor || op == ceil || op == step || op == delta ||
         op == select;
}

/// Whether an operand that is an ulp off may be outside its domain.
bool has_edge(term f) {
  using enum operation;
  if (f.op() == pow) {
    const std::optional<double> power = f.operand(1).constant();
    return !power || *power != std::floor(*power);
  }
  return f.op() == sqrt || f.op() == log || f.op() == asin || f.op() == acos;
}

class writer {
public:
  writer(const function_plan& plan, std::span<const term> roots)
      : plan_(plan), type_(plan.is_float ? "float" : "double"), nodes_(*plan.value.owner),
        needed_(nodes_.needed_by(roots)), varies_(nodes_.size()), divisions_by_(nodes_.size()),
        names_(nodes_.size()) {
    if (const std::size_t split = own_name_.rfind("::"); split != std::string_view::npos) {
      scope_ = own_name_.substr(0, split);
      own_name_.remove_prefix(split + 2);
    }
    std::vector<term> conditions;
    for_each_needed([&](node_id id, const node& entry) {
      varies_[id] = entry.op == operation::variable && !plan.is_uniform[variable(entry)];
      for (int i = 0; i < operand_count(entry.op); ++i) {
        varies_[id] = varies_[id] || varies_[entry.operands[i]];
      }
      if (entry.op == operation::divide) {
        ++divisions_by_[entry.operands[1]];
      } else if (jumps(entry.op) || has_edge({plan.value.owner, id})) {
        conditions.push_back({plan.value.owner, entry.operands[0]});
      }
    });
    decides_jump_ = nodes_.needed_by(conditions);
    for_each_needed([&](node_id id, const node& entry) { names_[id] = write(id, entry); });
  }

  std::string definition() const {
    std::string text = concat(arrays_, type_, " ", own_name_, "(const ", type_, "* inputs, ", type_,
                              "* derivatives) {\n#pragma clang fp contract(fast)\n",
                              "#ifdef __CUDACC__\n  namespace math = ::std;\n#else\n",
                              "  namespace math = ::sycl;\n#endif\n", statements_);
    for (std::size_t i = 0; i < plan_.derivatives.size(); ++i) {
      text += concat("  derivatives[", i, "] = ", names_[plan_.derivatives[i].id], ";\n");
    }
    text += concat("  return ", names_[plan_.value.id], ";\n}\n");
    return scope_.empty() ? text : concat("namespace ", scope_, " {\n", text, "}\n");
  }

private:
  template <typename Visit>
  void for_each_needed(Visit visit) {
    for (node_id id = 0; id < needed_.size(); ++id) {
      if (needed_[id]) {
        visit(id, nodes_[id]);
      }
    }
  }

  static std::size_t variable(const node& entry) { return static_cast<std::size_t>(entry.value); }

  std::string literal(double value) const {
    std::string text = plan_.is_float ? to_text(to_float(value)) : to_text(value);
    if (text.find_first_of(".e") == std::string::npos) {
      text += ".0";
    }
    return plan_.is_float ? text + "f" : text;
  }

  /// A name for the array that holds a table, declared once.
  const std::string& table(node_id number) {
    const std::string suffix = concat("_", type_, "_table", tables_.size());
    const auto [entry, is_new] = tables_.try_emplace(number, concat(own_name_, suffix));
    const std::span<const double> values = nodes_.table_values(nodes_[number].value);
    if (is_new && plan_.supply_table) {
      arrays_ += concat("extern const ", type_, " ", entry->second, "[];\n");
      plan_.supply_table(concat(plan_.name, suffix), values);
    } else if (is_new) {
      arrays_ += concat("constexpr ", type_, " ", entry->second, "[] = {");
      for (const double value : values) {
        arrays_ += literal(value) + ",";
      }
      arrays_ += "};\n";
    }
    return entry->second;
  }

  /// A name for the value of `expression`, declared once.
  std::string declare(const std::string& expression) {
    const auto [entry, is_new] = declared_.try_emplace(expression);
    if (is_new) {
      entry->second = "t" + std::to_string(declared_.size());
      statements_ += concat("  const ", type_, " ", entry->second, " = ", expression, ";\n");
    }
    return entry->second;
  }

  std::string reciprocal(const std::string& value) { return declare("1 / " + value); }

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
      return entry.value < 0 ? "(" + literal(entry.value) + ")" : literal(entry.value);
    }
    if (entry.op == operation::variable) {
      return declare(concat("inputs[", variable(entry), "]"));
    }
    if (entry.op == operation::look_up) {
      const int offset = static_cast<int>(nodes_[c].value);
      return declare(concat(table(a), "[int(", names_[b], ") + ", offset, "]"));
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

  const function_plan& plan_;
  std::string_view scope_;
  std::string_view own_name_ = plan_.name;
  std::string_view type_;
  const graph& nodes_;
  std::vector<bool> needed_;
  std::vector<bool> varies_;
  std::vector<bool> decides_jump_;
  std::vector<int> divisions_by_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::string> declared_;
  std::unordered_map<node_id, std::string> tables_;
  std::string arrays_;
  std::string statements_;
};

} // namespace

float to_float(double value) {
  const auto rounded = static_cast<float>(value);
  if (!std::isfinite(rounded)) {
    fail(errc::build, "the formula or a derivative holds the constant ", to_text(value),
         ", which is too large for float; use double, or other units");
  }
  return rounded;
}

std::string generate_code(const function_plan& plan) {
  std::vector<term> roots = plan.derivatives;
  roots.push_back(plan.value);
  return writer(plan, roots).definition();
}

} // namespace kiln::formulas
