// Runs formulas' codelets in kernels.
#include "openmm_values.hpp"

#include "examples/messages.hpp"

SYCL_EXTERNAL double restraint(const double* inputs, double* derivatives);

namespace md::forces {
SYCL_EXTERNAL float restraint(const float* inputs, float* derivatives);
}

namespace {

/// The value, then up to three derivatives.
template <typename T>
std::array<T, 4> run(const kiln::codelet& code, std::array<T, 3> inputs) {
  sycl::queue queue;
  std::array<T, 4> result{};
  {
    sycl::buffer buffer(result.data(), sycl::range(result.size()));
    queue.submit([&](sycl::handler& handler) {
      sycl::accessor out(buffer, handler);
      const auto kernel = [=] {
        using ::restraint, md::forces::restraint;
        out[0] = restraint(inputs.data(), &out[1]);
      };
      handler.single_task(kiln::link(kernel, code));
    });
  }
  return result;
}

} // namespace

BOOST_AUTO_TEST_SUITE(codelets)

BOOST_AUTO_TEST_CASE(derivatives_are_by_any_inputs_in_the_order_asked_for) {
  const kiln::formula energy("0.5*k*(x-x0)^2");
  const auto code = energy.codelet("restraint", {"x", "x0", "k"}, {"k", "x"});
  BOOST_TEST((run<double>(code, {4, 1, 2}) == std::array<double, 4>{9, 4.5, 6}));
  BOOST_TEST(code.log() == "");
  const auto value_only = energy.codelet("restraint", {"k", "x0", "x"});
  BOOST_TEST((run<double>(value_only, {4, 1, 2}) == std::array<double, 4>{2}));
}

BOOST_AUTO_TEST_CASE(the_edge_of_a_domain_is_inside_it) {
  const auto soft = kiln::formula("step(s-r)*(1-r/s)^2.5").codelet("restraint", {"r", "s"}, {"r"});
  for (const double edge : {0.3, 1.1, 49.0, 93.0, 103.0, 107.0}) {
    BOOST_TEST((run<double>(soft, {edge, edge}) == std::array<double, 4>{}));
  }
  const auto power = kiln::formula("x^n").codelet("restraint", {"x", "n"}, {"x"});
  BOOST_TEST((run<double>(power, {0, 0}) == std::array<double, 4>{1}));
}

BOOST_AUTO_TEST_CASE(tables_and_boxes_give_openmms_values_in_double_and_in_float) {
  const std::vector<std::string> xyz{"x", "y", "z"};
  const auto [x, y, z] = known_point;
  for (const auto& [energy, expected] : known_cases()) {
    const auto doubles = run(energy.codelet("restraint", xyz, xyz), known_point);
    const auto floats = run<float>(energy.codelet<float>("md::forces::restraint", xyz, xyz),
                                   {float(x), float(y), float(z)});
    for (int i = 0; i < 4; ++i) {
      BOOST_TEST(std::abs(doubles[i] - expected[i]) < 1e-12);
      BOOST_TEST(std::abs(floats[i] - expected[i]) < 1e-4);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_table_may_be_larger_than_a_text_or_be_part_of_one) {
  std::vector<double> squares(200'001);
  for (std::size_t i = 0; i < squares.size(); ++i) {
    squares[i] = 1.0 * i * i;
  }
  const auto table = kiln::tabulated_function::continuous(squares, 0, 200'000);
  const kiln::formula large("f(x)", kiln::formula_options{}.function("f", table));
  const auto [value, slope, a, b] =
      run<double>(large.codelet("restraint", {"x"}, {"x"}), {150'000.5});
  BOOST_TEST(std::abs(value - 150'000.5 * 150'000.5) < 1e-3);
  BOOST_TEST(std::abs(slope - 300'001) < 1e-3);

  const auto [energy, expected] = known_cases().front();
  const auto whole = kiln::codelet::from_source(energy.source("restraint", {"x"}));
  BOOST_TEST(std::abs(run(whole, known_point)[0] - expected[0]) < 1e-12);
}

BOOST_AUTO_TEST_CASE(no_argument_reads_outside_a_table) {
  const auto steps = kiln::tabulated_function::discrete({1, 2, 3});
  const auto code = kiln::formula("f(x) + g(y)", spline_named_f(1, false).function("g", steps))
                        .codelet("restraint", {"x", "y"}, {"x"});
  BOOST_TEST((run<double>(code, {-1e300, HUGE_VAL}) == std::array<double, 4>{3}));
  BOOST_TEST(std::isnan(run<double>(code, {NAN, 0})[0]));
  BOOST_TEST(std::isnan(run<double>(code, {1, NAN})[0]));
}

BOOST_AUTO_TEST_SUITE_END()
