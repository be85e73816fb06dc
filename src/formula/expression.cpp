// Builds, simplifies and evaluates expression graphs.
#include "expression.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kiln::formulas {
namespace {

bool is_even(term exponent) {
  const auto value = exponent.constant();
  return value && std::fmod(*value, 2) == 0;
}

bool is_real_root(term value) {
  return value.op() == operation::length ||
         (value.op() == operation::sqrt && value.owner->is_non_negative(value.operand(0)));
}

/// The square of `base`, if it can be written without a square root that `base` holds. Pair
/// potentials in even powers of r then never take the root.
std::optional<term> rootless_square(term base) {
  if (is_real_root(base)) {
    return base.operand(0);
  }
  const operation op = base.op();
  if ((op != operation::multiply && op != operation::divide) ||
      !(is_real_root(base.operand(0)) || is_real_root(base.operand(1)))) {
    return std::nullopt;
  }
  graph& nodes = *base.owner;
  const auto square = [&](term factor) {
    return is_real_root(factor) ? factor.operand(0)
                                : nodes.make(operation::multiply, factor, factor);
  };
  return nodes.make(op, square(base.operand(0)), square(base.operand(1)));
}

term simplify_power(term base, term exponent) {
  graph& nodes = *base.owner;
  if (exponent.is(0) || base.is(1)) {
    return nodes.constant(1);
  }
  if (exponent.is(0.5)) {
    return nodes.make(operation::sqrt, base);
  }
  if (is_even(exponent)) {
    if (const auto square = rootless_square(base)) {
      base = *square;
      exponent = exponent / 2;
    }
  }
  return exponent.is(1) ? base : nodes.make(operation::pow, base, exponent);
}

term simplify_product(term a, term b) {
  if (b.constant() || (!a.constant() && b.id < a.id)) {
    std::swap(a, b);
  }
  if (a.is(0) || b.is(1)) {
    return a;
  }
  if (a.is(1) || b.is(0)) {
    return b;
  }
  if (a.is(-1)) {
    return -b;
  }
  return a == b ? pow(a, 2) : a.owner->make(operation::multiply, a, b);
}

} // namespace

int operand_count(operation op) {
  constexpr int counts[] = {
      0,
      0,
#define OPERATION(name, operands, code) operands,
#include "operations.def"
#undef OPERATION
  };
  return counts[static_cast<int>(op)];
}

operation term::op() const { return (*owner)[id].op; }

term term::operand(int index) const { return {owner, (*owner)[id].operands[index]}; }

std::optional<double> term::constant() const {
  return op() == operation::constant ? std::optional((*owner)[id].value) : std::nullopt;
}

std::size_t graph::node_hash::operator()(const node& key) const {
  std::size_t hash = std::hash<double>{}(key.value) + static_cast<std::size_t>(key.op);
  for (const node_id operand : key.operands) {
    hash = hash * 1000003 + operand;
  }
  return hash;
}

term graph::insert(const node& entry, bool non_negative) {
  const auto [position, is_new] = ids_.try_emplace(entry, static_cast<node_id>(nodes_.size()));
  if (is_new) {
    nodes_.push_back(entry);
    non_negative_.push_back(non_negative);
  }
  return {this, position->second};
}

double graph::compute(operation op, double a, double b, double c) const {
  namespace math = std;
  const auto table = [&](double number) { return table_values(number); };
  switch (op) {
#define OPERATION(name, operands, code)                                                            \
  case operation::name:                                                                            \
    return code;
#include "operations.def"
#undef OPERATION
  default:
    return NAN;
  }
}

term graph::constant(double value) {
  // Adding zero turns -0 into 0, which compares equal to it and so must share its node.
  return insert({operation::constant, {}, value + 0.0}, value >= 0);
}

term graph::variable(std::size_t index, sign known) {
  return insert({operation::variable, {}, static_cast<double>(index)}, known == sign::non_negative);
}

term graph::table(std::span<const double> values) {
  const auto number =
      std::ranges::find(tables_, values.data(), &std::span<const double>::data) - tables_.begin();
  if (number == std::ssize(tables_)) {
    tables_.push_back(values);
  }
  return constant(static_cast<double>(number));
}

term graph::make(operation op, term a, term b, term c) {
  const auto value = [](term operand) { return operand.owner ? operand.constant() : 0.0; };
  if (value(a) && value(b) && value(c)) {
    // Constants stay finite: 1/0 is left for run time, where it may lie in an untaken branch.
    if (const double result = compute(op, *value(a), *value(b), *value(c)); std::isfinite(result)) {
      return constant(result);
    }
  }
  const auto non_negative = [&] {
    switch (op) {
    case operation::add:
    case operation::multiply:
    case operation::divide:
      return (is_non_negative(a) && is_non_negative(b)) || (op != operation::add && a == b);
    case operation::pow:
      return is_non_negative(a) || is_even(b);
    default:
      return op == operation::sqrt || op == operation::length || op == operation::exp ||
             op == operation::abs;
    }
  };
  return insert({op, {a.id, b.id, c.id}}, non_negative());
}

std::vector<bool> graph::needed_by(std::span<const term> roots) const {
  std::vector<bool> needed(size());
  for (const term root : roots) {
    needed[root.id] = true;
  }
  for (std::size_t id = size(); id-- > 0;) {
    for (int i = 0; needed[id] && i < operand_count(nodes_[id].op); ++i) {
      needed[nodes_[id].operands[i]] = true;
    }
  }
  return needed;
}

double graph::evaluate(term root, std::span<const double> variables) const {
  std::vector<double> values(root.id + 1);
  for (node_id id = 0; id <= root.id; ++id) {
    const auto& [op, operands, value] = nodes_[id];
    if (op == operation::constant) {
      values[id] = value;
    } else if (op == operation::variable) {
      values[id] = variables[static_cast<std::size_t>(value)];
    } else {
      values[id] = compute(op, values[operands[0]], values[operands[1]], values[operands[2]]);
    }
  }
  return values[root.id];
}

term apply(operation op, term a, term b, term c) {
  graph& nodes = *a.owner;
  switch (op) {
  case operation::add:
    if (a.is(0) || b.is(0)) {
      return a.is(0) ? b : a;
    }
    if (b.op() == operation::negate) {
      return nodes.make(operation::subtract, a, b.operand(0));
    }
    return a.id < b.id ? nodes.make(op, a, b) : nodes.make(op, b, a);
  case operation::subtract:
    if (a.is(0) || b.is(0)) {
      return b.is(0) ? a : -b;
    }
    return b.op() == operation::negate ? a + b.operand(0) : nodes.make(op, a, b);
  case operation::multiply:
    return simplify_product(a, b);
  case operation::divide:
    return (a.is(0) && !b.is(0)) || b.is(1) ? a : nodes.make(op, a, b);
  case operation::negate:
    return a.op() == operation::negate ? a.operand(0) : nodes.make(op, a);
  case operation::pow:
    return simplify_power(a, b);
  case operation::nan_or:
    return a.constant() ? b : nodes.make(op, a, b);
  case operation::select:
    if (a.constant() || b == c) {
      return a.is(0) ? c : b;
    }
    return nodes.make(op, a, b, c);
  default:
    return nodes.make(op, a, b, c);
  }
}

} // namespace kiln::formulas
