// What the run-time compiler makes of bad, unusual and enormous text.
#include "device_fixture.hpp"

namespace {

std::string diagnostics_for(const std::string& text, const kiln::codelet_options& options = {}) {
  return message_of(sycl::errc::build, [&] { kiln::codelet::from_source(text, options); });
}

std::string repeated(const std::string& part, int count) {
  std::string text;
  while (count-- > 0) {
    text += part;
  }
  return text;
}

} // namespace

BOOST_AUTO_TEST_CASE(an_error_carries_clangs_diagnostics) {
  check_contains(
      diagnostics_for("\nint f() { return y; }", kiln::codelet_options{}.name("mine.cpp")),
      "mine.cpp:2:18: error: use of undeclared identifier 'y'");
  check_contains(diagnostics_for("", kiln::codelet_options{}.flag("--no-such-flag")),
                 "no-such-flag");
}

BOOST_AUTO_TEST_CASE(headers_and_flags_may_differ_from_the_preludes) {
  const std::string text = R"(
    #include <sycl/sycl.hpp>
    #include <algorithm>
    #include <cmath>
    static_assert(__cplusplus == STANDARD);
    double f(double x) { return std::clamp(sycl::exp(x), 0.0, M_PI); })";
  BOOST_CHECK_NO_THROW(
      kiln::codelet::from_source(text, kiln::codelet_options{}.define("STANDARD", "202002L")));
  BOOST_CHECK_NO_THROW(kiln::codelet::from_source(
      text, kiln::codelet_options{}.define("STANDARD", "201703L").flag("-std=c++17")));
}

BOOST_AUTO_TEST_CASE(text_past_a_limit_is_refused) {
  const auto returning = [](const std::string& value) {
    return "int f(int x) { return " + value + "; }";
  };
  check_contains(diagnostics_for(std::string(2 << 20, ' ')), "too large");
  check_contains(diagnostics_for(returning(repeated("(", 5000) + "x")), "nesting");
  check_contains(diagnostics_for(returning(repeated("!", 100'000) + "x")), "exceeds the limit");
  check_contains(diagnostics_for(returning(repeated("x+", 100'000) + "x")), "in one expression");
  check_contains(diagnostics_for("void f(int x) {" + repeated("if (x) ; else ", 50'000) + ";}"),
                 "by its nesting");
  check_contains(
      diagnostics_for("#define D(x) x x\n" + repeated("D(", 40) + ";" + repeated(")", 40)),
      "exceeds the limit");
  check_contains(diagnostics_for("#include __FILE__"), "error");
}

BOOST_AUTO_TEST_CASE(long_tables_and_sums_within_the_limits_compile) {
  BOOST_CHECK_NO_THROW(kiln::codelet::from_source(
      "#pragma clang __debug parser_crash\nconstexpr int table[] = {" + repeated("1,", 50'000) +
      "}; int f(int x) { return " + repeated("x+", 9000) + "table[x]; }"));
}
