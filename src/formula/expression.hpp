// Expressions as a graph that simplifies as it grows and holds each subexpression once.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kiln::formulas {

enum class operation : std::uint8_t {
  constant,
  variable,
#define OPERATION(name, operands, code) name,
#include "operations.def"
#undef OPERATION
};

int operand_count(operation op);

using node_id = std::uint32_t;

/// Operands always precede their users, so every walk over a graph is a loop and no formula is
/// too deep for the stack.
struct node {
  operation op = operation::constant;
  std::array<node_id, 3> operands{};
  double value = 0; ///< A constant's value, or a variable's index.

  bool operator==(const node&) const = default;
};

class graph;

/// A node of a graph, with arithmetic that adds further nodes.
struct term {
  graph* owner = nullptr;
  node_id id = 0;

  operation op() const;
  term operand(int index) const;
  std::optional<double> constant() const;
  bool is(double value) const { return constant() == value; }
  bool operator==(const term&) const = default;
};

enum class sign : std::uint8_t { any, non_negative };

class graph {
public:
  graph() = default;
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;

  term constant(double value);
  term variable(std::size_t index, sign known = sign::any);
  /// The first operand of a `look_up` in `values`, which must outlive the graph.
  term table(std::span<const double> values);
  /// The operation as given; only constants are folded. `apply` simplifies further.
  term make(operation op, term a, term b = {}, term c = {});

  const node& operator[](node_id id) const { return nodes_[id]; }
  std::size_t size() const { return nodes_.size(); }
  /// The values behind what `table` returned.
  std::span<const double> table_values(double number) const {
    return tables_[static_cast<std::size_t>(number)];
  }
  bool is_non_negative(term value) const { return non_negative_[value.id]; }

  /// For each node, whether one of `roots` needs it.
  std::vector<bool> needed_by(std::span<const term> roots) const;
  double evaluate(term root, std::span<const double> variables) const;

private:
  struct node_hash {
    std::size_t operator()(const node& key) const;
  };

  term insert(const node& entry, bool non_negative);
  double compute(operation op, double a, double b, double c) const;

  std::vector<node> nodes_;
  std::vector<bool> non_negative_;
  std::vector<std::span<const double>> tables_;
  std::unordered_map<node, node_id, node_hash> ids_;
};

/// The operation, simplified.
term apply(operation op, term a, term b = {}, term c = {});

inline term operator-(term a) { return apply(operation::negate, a); }
inline term pow(term a, double b) { return apply(operation::pow, a, a.owner->constant(b)); }

#define KILN_TERM_OPERATOR(symbol, name)                                                           \
  inline term operator symbol(term a, term b) { return apply(operation::name, a, b); }             \
  inline term operator symbol(double a, term b) { return b.owner->constant(a) symbol b; }          \
  inline term operator symbol(term a, double b) { return a symbol a.owner->constant(b); }
KILN_TERM_OPERATOR(+, add)
KILN_TERM_OPERATOR(-, subtract)
KILN_TERM_OPERATOR(*, multiply)
KILN_TERM_OPERATOR(/, divide)
#undef KILN_TERM_OPERATOR

} // namespace kiln::formulas
