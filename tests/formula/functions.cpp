// Tests tabulated functions and periodicdistance on the host.
#include "openmm_values.hpp"

#include "examples/messages.hpp"

using kiln::formula;
using kiln::formula_options;
using kiln::tabulated_function;

namespace {

formula calling(const char* text, const tabulated_function& f) {
  return formula(text, formula_options{}.function("f", f));
}

} // namespace

BOOST_AUTO_TEST_SUITE(functions, *boost::unit_test::tolerance(1e-12))

BOOST_AUTO_TEST_CASE(splines_and_periodic_distances_are_those_of_openmm) {
  const auto [x, y, z] = known_point;
  const std::map<std::string, double> point{{"x", x}, {"y", y}, {"z", z}};
  for (const auto& [energy, expected] : known_cases()) {
    BOOST_TEST(energy.evaluate(point) == expected[0]);
    BOOST_TEST(energy.derivative("x", point) == expected[1]);
    BOOST_TEST(energy.derivative("y", point) == expected[2]);
    BOOST_TEST(energy.derivative("z", point) == expected[3]);
  }
}

BOOST_AUTO_TEST_CASE(a_spline_reaches_both_ends_and_is_zero_beyond_them) {
  const formula line = calling("f(x)", tabulated_function::continuous({3, 5}, 0.1, 0.7));
  BOOST_TEST(line.evaluate({{"x", 0.1}}) == 3);
  BOOST_TEST(line.evaluate({{"x", 0.7}}) == 5);
  BOOST_TEST(line.derivative("x", {{"x", 0.7}}) == 2 / 0.6);
  for (const double x : {std::nextafter(0.1, 0), std::nextafter(0.7, 1), -1e300, HUGE_VAL}) {
    BOOST_TEST(line.evaluate({{"x", x}}) == 0);
    BOOST_TEST(line.derivative("x", {{"x", x}}) == 0);
  }
  BOOST_TEST(std::isnan(line.evaluate({{"x", NAN}})));
}

BOOST_AUTO_TEST_CASE(a_discrete_table_takes_the_nearest_indices) {
  const formula f = calling("f(i, j)", tabulated_function::discrete({1, 2, 3, 4, 5, 6}, {3, 2}));
  BOOST_TEST(f.evaluate({{"i", 1.49}, {"j", 0.5}}) == 5);
  BOOST_TEST(f.evaluate({{"i", 1e30}, {"j", -7}}) == 3);
  BOOST_TEST(f.derivative("i", {{"i", 1}, {"j", 1}}) == 0);
  BOOST_TEST(std::isnan(f.evaluate({{"i", 0}, {"j", NAN}})));
  BOOST_TEST(calling("f(1)", tabulated_function::discrete({7, 8})).evaluate({}) == 8);
}

BOOST_AUTO_TEST_CASE(a_box_may_be_turned_open_or_variable) {
  const auto distance = [](const formula_options& options) {
    return formula("periodicdistance(x, 9, 20, 0, 0, 0)", options);
  };
  BOOST_TEST(distance(formula_options{}.box({0, -5, 0}, {}, {4, 0, 0})).evaluate({{"x", 6.5}}) ==
             std::hypot(1.5, 1, 20));
  const formula cube =
      distance(formula_options{}.variable_box({"L", "0", "0", "0", "L", "0", "0", "0", "L"}));
  BOOST_TEST((cube.names() == std::vector<std::string>{"x", "L"}));
  BOOST_TEST(cube.evaluate({{"x", 0}, {"L", 10}}) == 1);
  BOOST_TEST(cube.derivative("L", {{"x", 0}, {"L", 10}}) == 1);
}

BOOST_AUTO_TEST_CASE(a_restraint_at_rest_has_no_force) {
  for (const char* text : {"periodicdistance(x,0,0,1,0,0)^2", "periodicdistance(x,0,0,1,0,0)"}) {
    const formula f(text, formula_options{}.box({3, 0, 0}, {0, 3, 0}, {0, 0, 3}));
    BOOST_TEST(f.derivative("x", {{"x", 4}}) == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_copy_of_the_options_does_not_change_with_them) {
  formula_options options = formula_options{}.squared("x");
  const formula_options copy = options;
  options.squared("y");
  BOOST_TEST(formula("x*y", copy).evaluate({{"x", 4}, {"y", 9}}) == 18);
  BOOST_TEST(formula("x*y", options).evaluate({{"x", 4}, {"y", 9}}) == 6);
}

BOOST_AUTO_TEST_CASE(bad_tables_and_boxes_are_refused) {
  using table = tabulated_function;
  const auto refuses = [](auto work, const char* part) { check_contains(message_of(work), part); };
  const table f = table::discrete({1});
  refuses([] { table::continuous({1}, 0, 1); }, "needs 2 or more points on each axis, not 1");
  refuses([] { table::continuous({1, 2}, 1, 1); }, "min below max, not 1 to 1");
  refuses([] { table::continuous({1, NAN}, 0, 1); }, "that at index 1 is nan");
  refuses([] { table::continuous({1, 2, 3}, 0, 1, true); }, "starts with 1 and ends with 3");
  refuses([] { table::discrete({1, 2, 3}, {2, 2}); }, "has 4 values, not 3");
  refuses([] { table::discrete({1}, {1, 1, 1, 1}); }, "one, two or three axes, not 4");
  refuses([] { table::discrete(std::vector<double>(3'000'000)); }, "at most 2097152 values");
  refuses([&] { formula_options{}.function("sin", f); }, "already a function named 'sin'");
  refuses([&] { calling("1 + f(x, y)", f); }, "column 5: 'f' takes 1 argument, not 2");
  const char* distance = "2*periodicdistance(x, 0, 0, 0, 0, 0)";
  refuses([&] { formula{distance}; }, "column 3: 'periodicdistance' needs a box");
  refuses([&] { formula(distance, formula_options{}.box({1, 1, 0}, {2, 2, 0}, {})); }, "is flat");
  refuses([] { formula_options{}.box({NAN, 0, 0}, {}, {}); }, "must be finite, not nan");
  refuses([] { formula_options{}.variable_box({"2*L"}); }, "a name or a finite number, not '2*L'");
}

BOOST_AUTO_TEST_SUITE_END()
