// Differentiates a graph in one forward sweep.
#include "derivative.hpp"

#include <cmath>
#include <numbers>

namespace custom_force {
namespace {

/// The derivative of `f`, given those of its operands.
term chain_rule(term f, term da, term db, term dc) {
  using enum operation;
  const term a = f.operand(0);
  const term b = f.operand(1);
  const auto gaussian = [&] { return 2 * std::numbers::inv_sqrtpi * apply(exp, -(a * a)); };
  switch (f.op()) {
  case add:
    return da + db;
  case subtract:
    return da - db;
  case multiply:
    return da * b + a * db;
  case divide:
    return (da - f * db) / b;
  case negate:
    return -da;
  case pow:
    // With a fixed exponent the second product vanishes, so a negative base meets no logarithm.
    return b * apply(pow, a, b - 1) * da + f * apply(log, a) * db;
  case sqrt:
    return 0.5 * da / f;
  case exp:
    return f * da;
  case log:
    return da / a;
  case sin:
    return apply(cos, a) * da;
  case cos:
    return -(apply(sin, a) * da);
  case tan:
    return (1 + f * f) * da;
  case asin:
    return da / apply(sqrt, (1 - a) * (1 + a));
  case acos:
    return -(da / apply(sqrt, (1 - a) * (1 + a)));
  case atan:
    return da / (1 + a * a);
  case atan2:
    return (b * da - a * db) / (a * a + b * b);
  case sinh:
    return apply(cosh, a) * da;
  case cosh:
    return apply(sinh, a) * da;
  case tanh:
    return (1 - f * f) * da;
  case erf:
    return gaussian() * da;
  case erfc:
    return -(gaussian() * da);
  case abs:
    return apply(select, apply(step, a), da, -da);
  case min:
    return apply(select, apply(step, a - b), db, da);
  case max:
    return apply(select, apply(step, a - b), da, db);
  case select:
    return apply(select, a, db, dc);
  case constant:
  case variable:
  case floor:
  case ceil:
  case step:
  case delta:
    break;
  }
  return f.owner->constant(0);
}

} // namespace

term derivative(term root, term variable) {
  graph& nodes = *root.owner;
  const term zero = nodes.constant(0);
  const std::vector<bool> needed = nodes.needed_by({&root, 1});
  std::vector<term> derivatives(root.id + 1, zero);
  for (node_id id = 0; id <= root.id; ++id) {
    if (!needed[id]) {
      continue;
    }
    const term f{&nodes, id};
    std::array<term, 3> inner{zero, zero, zero};
    for (int i = 0; i < operand_count(f.op()); ++i) {
      inner[i] = derivatives[f.operand(i).id];
    }
    if (f == variable) {
      derivatives[id] = nodes.constant(1);
    } else if (inner != std::array{zero, zero, zero}) {
      derivatives[id] = chain_rule(f, inner[0], inner[1], inner[2]);
    }
  }
  return derivatives[root.id];
}

} // namespace custom_force
