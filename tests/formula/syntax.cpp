// Tests the parser, the derivatives and the generated code.
#include <sycl/ext/kiln/formula.hpp>

#include "examples/messages.hpp"

#include <algorithm>
#include <cmath>

using sycl::ext::kiln::formula;
using sycl::ext::kiln::formula_options;

namespace {

/// A formula in x and y.
struct parsed : formula {
  using formula::formula;

  double at(double x, double y) const { return evaluate({{"x", x}, {"y", y}}); }
  double slope(int axis, double x, double y) const {
    return derivative(axis == 0 ? "x" : "y", {{"x", x}, {"y", y}});
  }
};

std::string repeated(std::string_view text, int count) {
  std::string result;
  while (count-- > 0) {
    result += text;
  }
  return result;
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) {
    ++count;
  }
  return count;
}

constexpr double x = 0.6;
constexpr double y = 1.7;

std::vector<std::pair<const char*, double>> formulas_and_values() {
  return {
      {"x+y*2-1", x + y * 2 - 1},
      {"x-y-1", x - y - 1},
      {"x/y/2", x / y / 2},
      {"x/y*2", x / y * 2},
      {"x^y^2", std::pow(x, y * y)},
      {"-x^2", -x * x},
      {"(-x)^3", -x * x * x},
      {"y^-x*3", std::pow(y, -x) * 3},
      {"y^-x^2", std::pow(y, -x * x)},
      {"y/-x*3", y / -x * 3},
      {"x--y + -(-x) - +y", 2 * x},
      {" 1.e1*.5*x\t+\n25E-1*y ", 5 * x + 2.5 * y},
      {"0*x + 1*y + x^1 + y^0 + 0/x + 1^x", y + x + 2},
      {"sqrt(x*y) + x^0.5 + x^-1.5", std::sqrt(x * y) + std::sqrt(x) + std::pow(x, -1.5)},
      {"(y/sqrt(x^2+y^2))^6", std::pow(y / std::hypot(x, y), 6)},
      {"(sqrt(x*x)*y)^-2", std::pow(x * y, -2)},
      {"exp(x*y) * log(x+y)", std::exp(x * y) * std::log(x + y)},
      {"sin(x*y) + 2*cos(x*y) + 3*tan(x)", std::sin(x * y) + 2 * std::cos(x * y) + 3 * std::tan(x)},
      {"sec(x) + 2*csc(y) + 3*cot(x)", 1 / std::cos(x) + 2 / std::sin(y) + 3 / std::tan(x)},
      {"asin(x/y) + 2*acos(x) + atan(y)", std::asin(x / y) + 2 * std::acos(x) + std::atan(y)},
      {"atan2(x, -y)", std::atan2(x, -y)},
      {"sinh(x) + 2*cosh(y) + tanh(x*y)", std::sinh(x) + 2 * std::cosh(y) + std::tanh(x * y)},
      {"erf(x*y) + 2*erfc(x)", std::erf(x * y) + 2 * std::erfc(x)},
      {"min(x, y) + 2*max(x, y) + 4*min(y, x) + 8*max(y, x)", 5 * x + 10 * y},
      {"abs(x-y) + 3*abs(x)", y + 2 * x},
      {"x*floor(y) + y*ceil(y) + floor(-x)", x + 2 * y - 1},
      {"x*step(y) + y*step(-y) + step(0) + 2*delta(0) + delta(x)", x + 3},
      {"select(x, x*y, log(-x)) + select(floor(x), 1/0, y^2)", x * y + y * y},
      {"square(x) + cube(y) + recip(x) + pow(y, x)", x * x + y * y * y + 1 / x + std::pow(y, x)},
      {"a*b; a = b + x; b = y^2;", (y * y + x) * y * y},
      {"x; x = x*y; x = x + 1", (x + 1) * y},
      {"sin * e1;; sin = x; e1 = y; unused = undefined", x * y},
      {"σ*_2; σ = x; _2 = y", x * y}};
}

} // namespace

BOOST_AUTO_TEST_SUITE(syntax)

BOOST_AUTO_TEST_CASE(operators_functions_and_definitions_mean_what_they_do_in_openmm) {
  for (const auto& [text, value] : formulas_and_values()) {
    BOOST_TEST(std::abs(parsed(text).at(x, y) - value) < 1e-13, text);
  }
}

BOOST_AUTO_TEST_CASE(derivatives_match_finite_differences) {
  constexpr double h = 1e-6;
  for (const auto& [text, value] : formulas_and_values()) {
    parsed f(text);
    BOOST_TEST(std::abs(f.slope(0, x, y) - (f.at(x + h, y) - f.at(x - h, y)) / (2 * h)) < 1e-7,
               text);
    BOOST_TEST(std::abs(f.slope(1, x, y) - (f.at(x, y + h) - f.at(x, y - h)) / (2 * h)) < 1e-7,
               text);
  }
}

BOOST_AUTO_TEST_CASE(a_power_has_a_derivative_at_zero_and_below) {
  BOOST_TEST(parsed("x^2").slope(0, 0, 0) == 0);
  BOOST_TEST(parsed("x^y").slope(0, -2, 3) == 12);
  BOOST_TEST(parsed("x^y").slope(1, 0, 3) == 0);
  BOOST_TEST(parsed("sqrt(x^2 + y^2)^2").slope(0, 0, 0) == 0);
}

BOOST_AUTO_TEST_CASE(simplification_does_not_hide_a_domain_error) {
  for (const char* text : {"sqrt(-x)^2", "min(log(-x), 1)", "max(1, log(-x))", "0/0"}) {
    BOOST_TEST(std::isnan(parsed(text).at(x, y)), text);
  }
}

BOOST_AUTO_TEST_CASE(an_error_names_its_column_and_cause) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "column 1: expected a number, a name or '(', found the end"},
      {"x + * y", "column 5: expected a number, a name or '(', found '*'"},
      {"x**2", "column 3: expected a number"},
      {"2x", "column 2: expected an operator, found 'x'"},
      {"x $ y", "column 3: expected an operator, found '$'"},
      {"(x, y)", "column 3: expected an operator, found ','"},
      {"sin((x)", "column 8: missing ')'"},
      {"x)", "column 2: ')' has no matching '('"},
      {"sin()", "column 5: expected a number"},
      {"1 + min(x)", "column 5: 'min' takes 2 arguments, not 1"},
      {"exp(x, y, x, y)", "column 1: 'exp' takes 1 argument, not 4"},
      {"x + add(x, y)", "column 5: unknown function 'add'"},
      {"look_up(0, x, 0)", "column 1: unknown function 'look_up'"},
      {"1.2.3", "column 1: '1.2.3' is not a number"},
      {"x*1e999", "column 3: '1e999' is not a number"},
      {"x + 0*k", "column 7: unknown parameter 'k'"},
      {"σ*k; σ=1", "column 3: unknown parameter 'k'\n  σ*k; σ=1\n    ^"},
      {"b; a=x; b=a", "column 11: 'a' has no value here: a definition must follow its uses"},
      {"a; a=a", "column 6: 'a' has no value here"},
      {"x; a", "column 5: expected '=' after 'a', found the end"},
      {"x; 2=a", "column 4: expected a name to define, found '2'"}};
  for (const auto& [text, message] : cases) {
    BOOST_CHECK_EXCEPTION(formula(text).codelet("f", {"x", "y"}), sycl::exception,
                          [&](const sycl::exception& error) {
                            check_contains(error.what(), message);
                            return error.code() == sycl::errc::build;
                          });
  }
}

BOOST_AUTO_TEST_CASE(a_bad_list_of_inputs_or_a_bad_name_is_refused) {
  const formula f("1e60*x");
  check_contains(message_of([&] { f.source("f", {"x", "x"}); }), "'x' is listed twice");
  check_contains(message_of([&] { f.source("f", {"x", "a b"}); }), "'a b' is not a name");
  check_contains(message_of([&] { f.source("f", {"x"}, {"y"}); }), "cannot differentiate by 'y'");
  check_contains(message_of([&] { f.source("a:f", {"x"}); }), "'a:f' cannot name a function");
  check_contains(message_of([&] { f.source<float>("f", {"x"}); }), "1e+60, which is too large");
  check_contains(message_of([] { formula("1", formula_options{}.squared("r")).source("f", {}); }),
                 "'r' is to be squared, but is not among the inputs");
}

BOOST_AUTO_TEST_CASE(the_names_are_those_that_the_value_takes_from_outside) {
  BOOST_TEST((formula("k*a + 0*q; spare = p; a = sin(x) + k").names() ==
              std::vector<std::string>{"k", "q", "x"}));
}

BOOST_AUTO_TEST_CASE(depth_and_length_need_no_stack) {
  constexpr int n = 100'000;
  BOOST_TEST(parsed(repeated("(-", n) + "x" + repeated(")", n)).slope(0, x, y) == 1);
  BOOST_TEST(parsed(repeated("abs(", n) + "x" + repeated(")", n)).slope(0, -1, y) == -1);
  BOOST_TEST(parsed(repeated("x+", n) + "y").slope(0, x, y) == n);
  BOOST_TEST(parsed(repeated("x^", n) + "y").at(1, y) == 1);
}

BOOST_AUTO_TEST_CASE(code_grows_in_proportion_to_the_formula) {
  // Written out as a tree, this has 2^500 leaves.
  const std::string text = "a" + repeated("; a = sin(a) * cos(a)", 500) + "; a = x*y*z";
  const std::string source = formula(text).source("f", {"x", "y", "z"}, {"x", "y", "z"});
  BOOST_TEST(occurrences(source, "sin(") == 500);
  BOOST_TEST(std::ranges::count(source, '\n') < 500 * 25);
}

BOOST_AUTO_TEST_CASE(lennard_jones_takes_one_division_and_no_root_or_power) {
  const std::string source = formula("4*e*((s/r)^12-(s/r)^6)", formula_options{}.squared("r"))
                                 .source("f", {"r", "e", "s"}, {"r"});
  BOOST_TEST(occurrences(source, " / ") == 1);
  BOOST_TEST(occurrences(source, "math::") == 0);
}

BOOST_AUTO_TEST_SUITE_END()
