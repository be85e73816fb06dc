// Differentiates a graph in one forward sweep.
#include "derivative.hpp"

#include <cmath>
#include <numbers>

namespace kiln::formulas {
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
  case pow: {
    // With a fixed exponent the second product vanishes, so a negative base meets no logarithm.
    const term slope = b * apply(pow, a, b - 1);
    return (b.constant() ? slope : apply(select, b, slope, b)) * da +
           apply(select, f, f * apply(log, a), f) * db;
  }
  case sqrt:
    return 0.5 * da / f;
  case length:
    return apply(select, f, 0.5 * da / f, f);
  case nan_or:
    return db;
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
  case less:
  case index:
  case look_up:
  case floor:
  case ceil:
  case step:
  case delta:
    break;
  }
  return f.owner->constant(0);
}

/// Sums of inverse powers, as most pair potentials are, have a short derivative that reuses the
/// energy's own terms: x (c / x^n)' is -n (c / x^n). Positive powers are left to the chain rule,
/// since they are finite at x = 0, where this would divide by zero.
class inverse_powers {
public:
  inverse_powers(term variable, std::size_t node_count) : variable_(variable), known_(node_count) {}

  /// Call for every node, operands first. Returns the derivative of `f` if it is such a sum.
  std::optional<term> note(term f, bool varies) {
    facts& mine = known_[f.id];
    if (f == variable_) {
      mine.degree = 1;
    } else if (varies) {
      mine.degree = degree_of(f);
      mine.scaled = mine.degree.value_or(0) < 0 ? *mine.degree * f : scaled_sum(f);
    } else {
      mine = {.is_fixed = true, .degree = 0, .scaled = f.owner->constant(0)};
    }
    return varies && mine.scaled ? std::optional(*mine.scaled / variable_) : std::nullopt;
  }

private:
  struct facts {
    bool is_fixed = false;
    std::optional<double> degree; ///< n, if the node is c x^n.
    std::optional<term> scaled;   ///< x times the derivative.
  };

  const facts& of_operand(term f, int index) const { return known_[f.operand(index).id]; }

  std::optional<double> degree_of(term f) const {
    const std::optional<double> a = of_operand(f, 0).degree;
    if (a && f.op() == operation::sqrt) {
      return *a / 2;
    }
    if (!a || operand_count(f.op()) != 2) {
      return std::nullopt;
    }
    if (const std::optional<double> power = f.operand(1).constant();
        power && f.op() == operation::pow) {
      return *a * *power;
    }
    const std::optional<double> b = of_operand(f, 1).degree;
    if (b && (f.op() == operation::multiply || f.op() == operation::divide)) {
      return f.op() == operation::multiply ? *a + *b : *a - *b;
    }
    return std::nullopt;
  }

  std::optional<term> scaled_sum(term f) const {
    if (operand_count(f.op()) != 2) {
      return std::nullopt;
    }
    const facts& a = of_operand(f, 0);
    const facts& b = of_operand(f, 1);
    if (!a.scaled || !b.scaled) {
      return std::nullopt;
    }
    if (f.op() == operation::add || f.op() == operation::subtract) {
      return apply(f.op(), *a.scaled, *b.scaled);
    }
    if (f.op() == operation::multiply && (a.is_fixed || b.is_fixed)) {
      return a.is_fixed ? f.operand(0) * *b.scaled : *a.scaled * f.operand(1);
    }
    return std::nullopt;
  }

  term variable_;
  std::vector<facts> known_;
};

} // namespace

term derivative(term root, term variable) {
  graph& nodes = *root.owner;
  const term zero = nodes.constant(0);
  const std::vector<bool> needed = nodes.needed_by({&root, 1});
  std::vector<term> derivatives(root.id + 1, zero);
  inverse_powers powers(variable, root.id + 1);
  for (node_id id = 0; id <= root.id; ++id) {
    if (!needed[id]) {
      continue;
    }
    const term f{&nodes, id};
    std::array<term, 3> inner{zero, zero, zero};
    for (int i = 0; i < operand_count(f.op()); ++i) {
      inner[i] = derivatives[f.operand(i).id];
    }
    const bool varies = f == variable || inner != std::array{zero, zero, zero};
    if (const std::optional<term> short_form = powers.note(f, varies)) {
      derivatives[id] = *short_form;
    } else if (f == variable) {
      derivatives[id] = nodes.constant(1);
    } else if (varies) {
      derivatives[id] = chain_rule(f, inner[0], inner[1], inner[2]);
    }
  }
  return derivatives[root.id];
}

} // namespace kiln::formulas
