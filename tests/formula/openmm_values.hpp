// Formulas with tables and a box, and what OpenMM's Reference platform makes of them.
#pragma once

#include <sycl/ext/kiln/formula.hpp>

namespace kiln = sycl::ext::kiln;

struct known_case {
  kiln::formula energy;
  std::array<double, 4> expected; ///< The value at `known_point`, then its gradient.
};

constexpr std::array<double, 3> known_point{0.6, 1.7, -0.4};

/// Irregular values on the first few of three axes.
inline kiln::formula_options spline_named_f(int dimensions, bool periodic) {
  std::vector<kiln::tabulated_function::axis> axes{{6, 0, 2}, {4, -1, 2}, {3, -0.5, 1}};
  axes.resize(dimensions);
  std::vector<double> values(dimensions == 1 ? 6 : dimensions == 2 ? 24 : 72);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::size_t key = 0;
    for (std::size_t rest = i; const auto& axis : axes) {
      key = key * 7 + rest % axis.points % (axis.points - (periodic ? 1 : 0));
      rest /= axis.points;
    }
    values[i] = key * key % 11;
  }
  return kiln::formula_options{}.function(
      "f", kiln::tabulated_function::continuous(values, axes, periodic));
}

inline std::vector<known_case> known_cases() {
  using kiln::formula;
  return {{formula("f(x)", spline_named_f(1, false)), {1.98684210526316, 6.9078947368421}},
          {formula("f(x, y)", spline_named_f(2, false)),
           {1.91487631578947, 5.30393421052632, -2.08209649122807}},
          {formula("f(x, y, z)", spline_named_f(3, false)),
           {5.16437579161793, -9.19283267348928, -3.8850865711501, -2.30926397076024}},
          {formula("f(x+6)", spline_named_f(1, true)), {2.125, 6.64772727272726}},
          {formula("f(x+6, y-9)", spline_named_f(2, true)),
           {6.89148863636363, 12.5282386363637, 5.84306818181818}},
          {formula("f(x+6, y-9, z)", spline_named_f(3, true)),
           {3.41443494612795, -13.5767369191919, -5.33039760942761, -0.908571313131317}},
          {formula("periodicdistance(x, y, z, 7, -8, 9.5)",
                   kiln::formula_options{}.box({3, 0, 0}, {1, 4, 0}, {-1.2, 1.5, 5})),
           {0.734846922834952, 0.272165526975908, 0.952579344415681, 0.136082763487954}}};
}
