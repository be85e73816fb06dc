// What the run-time compiler makes of bad, unusual and enormous text.
#include "device_fixture.hpp"
#include "support/scratch_folder.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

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

/// A text that is not in the cache.
std::string fresh(const std::string& text) {
  return text + "\n// " + std::to_string(fresh_number());
}

} // namespace

BOOST_AUTO_TEST_CASE(an_error_carries_clangs_diagnostics) {
  check_contains(
      diagnostics_for("\nint f() { return y; }", kiln::codelet_options{}.name("mine.cpp")),
      "mine.cpp:2:18: error: use of undeclared identifier 'y'");
  check_contains(diagnostics_for("", kiln::codelet_options{}.flag("--no-such-flag")),
                 "no-such-flag");
}

BOOST_AUTO_TEST_CASE(a_missing_return_is_an_error_whatever_the_flags) {
  for (const char* text : {"int f(int) {}", "int f(int x) { if (x) return 1; }",
                           "int f(int x) { return [x]() -> int { if (x) return 1; }(); }",
                           "template <class T> T g(T) {} int f() { return g(1); }"}) {
    for (const char* flag : {"-O2", "-w", "-Wno-return-type", "-Wno-error"}) {
      check_contains(diagnostics_for(text, kiln::codelet_options{}.flag(flag)),
                     "does not return a value");
    }
  }
  BOOST_CHECK_NO_THROW(kiln::codelet::from_source(R"(
    enum class sign { plus, minus };
    int f(sign s) { switch (s) { case sign::plus: return 1; case sign::minus: return -1; } }
    extern "C" sycl::float2 g() { return {}; })"));
}

BOOST_AUTO_TEST_CASE(silencing_the_warnings_lets_no_error_through) {
  check_contains(
      diagnostics_for("int f(double x) { return {x}; }", kiln::codelet_options{}.flag("-w")),
      "cannot be narrowed");
}

BOOST_AUTO_TEST_CASE(warnings_outlast_the_cache_and_a_file) {
  const std::string text = fresh("int f() { int idle; return 2.5; }");
  const auto options = kiln::codelet_options{}.name("mine.cpp").flag("-Wall");
  const std::string log = kiln::codelet::from_source(text, options).log();
  check_contains(log, "mine.cpp:1:15: warning: unused variable 'idle'");
  check_contains(log, "changes value from 2.5 to 2");

  const auto compiled = kiln::statistics().codelets_compiled;
  const auto cached = kiln::codelet::from_source(text, options);
  BOOST_TEST(kiln::statistics().codelets_compiled == compiled);
  BOOST_TEST(cached.log() == log);
  const kiln_test::scratch_folder scratch;
  cached.save(scratch / "f.kcl");
  BOOST_TEST(kiln::codelet::from_file(scratch / "f.kcl").log() == log);

  BOOST_TEST(
      kiln::codelet::from_source("float f(float x) { return sycl::exp(x); }", options).log() == "");
  BOOST_TEST(kiln::codelet::from_source(text, kiln::codelet_options{}.flag("-w")).log() == "");
}

BOOST_AUTO_TEST_CASE(a_flood_of_warnings_is_cut_short_and_hides_no_error) {
  const std::string flood = "void f(int x) {" + repeated("x == 1;\n", 5000);
  const std::string log = kiln::codelet::from_source(flood + "}").log();
  BOOST_TEST(log.size() < 70'000U);
  BOOST_TEST(log.ends_with("further warnings and notes are left out\n"));
  check_contains(diagnostics_for(flood + "y; }"), "undeclared identifier 'y'");
}

BOOST_AUTO_TEST_CASE(the_compilers_process_is_no_child_and_holds_no_file_of_the_program) {
  diagnostics_for(repeated("!", 100'000)); // Ends the process that is running.
  int ends[2];
  BOOST_REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
  kiln::codelet::from_source(fresh(""));
  close(ends[1]);
  char byte = 0;
  BOOST_TEST(read(ends[0], &byte, 1) == 0);
  close(ends[0]);
  BOOST_TEST(waitpid(-1, nullptr, WNOHANG) == -1);
}

BOOST_AUTO_TEST_CASE(a_program_and_its_fork_each_get_their_own_answers) {
  const auto are_answers_own = [](const std::string& name) {
    bool are_own = true;
    for (int round = 0; round < 5; ++round) {
      const std::string log = kiln::codelet::from_source(fresh("#warning " + name)).log();
      are_own = are_own && log.find(name) != std::string::npos;
    }
    return are_own;
  };
  BOOST_TEST(are_answers_own("before"));
  const pid_t child = fork();
  if (child == 0) {
    _exit(are_answers_own("child") ? 0 : 1);
  }
  BOOST_TEST(are_answers_own("parent"));
  int status = -1;
  waitpid(child, &status, 0);
  BOOST_TEST(status == 0);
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

BOOST_AUTO_TEST_CASE(a_short_text_that_asks_for_something_huge_is_refused) {
  const std::pair<const char*, const char*> cases[] = {
      {R"(template <class, class> struct pair {};
          template <int N, class T> struct grow : grow<N - 1, pair<T, T>> {};
          grow<40, int> huge;)",
       "parts in a type"},
      {"const char table[1 << 30] = {1}; char f(int i) { return table[i]; }", "bytes of constants"},
      {"char f(int i) { char all[1L << 40]; return all[i]; }", "bytes of variables"},
      {"int f(_BitInt(100000)* x) { return *x / x[1]; }", "bits in an integer"},
      {"using v [[gnu::vector_size(1 << 20)]] = int; void f(v* x) { *x *= *x; }",
       "elements in a vector"},
      {R"(template <int N> int f(int x) {
            if constexpr (N == 0) return x * x; else return f<N - 1>(f<N - 1>(x));
          }
          int g(int x) { return f<19>(x); })",
       "'g(int)' has 524288 operations"},
      {R"(template <int N> double f(double x) {
            if constexpr (N == 0) return sycl::sin(x); else return f<N - 1>(f<N - 1>(x));
          }
          double g(double x) { return f<14>(x); })",
       "with every call inlined 'g(double)'"},
      {"#include \"/dev/zero\"", "/dev/zero"}};
  for (const auto& [text, message] : cases) {
    check_contains(diagnostics_for(text), message);
  }
  BOOST_CHECK_NO_THROW(kiln::codelet::from_source(fresh("void f() {}")));
}

BOOST_AUTO_TEST_CASE(long_tables_and_sums_within_the_limits_compile) {
  BOOST_CHECK_NO_THROW(kiln::codelet::from_source(
      "#pragma clang __debug parser_crash\nconstexpr int table[] = {" + repeated("1,", 50'000) +
      "}; int f(int x) { return " + repeated("x+", 9000) + "table[x]; }"));
}

BOOST_AUTO_TEST_CASE(layers_of_operators_over_vectors_are_within_the_limits) {
  BOOST_CHECK_NO_THROW(kiln::codelet::from_source(R"(
    template <class T> struct dual {
      T value, slope;
      dual operator+(dual b) const { return {value + b.value, slope + b.slope}; }
      dual operator*(dual b) const { return {value * b.value, value * b.slope + slope * b.value}; }
    };
    template <class T> struct matrix {
      T a, b, c, d;
      matrix operator*(matrix m) const {
        return {a * m.a + b * m.c, a * m.b + b * m.d, c * m.a + d * m.c, c * m.b + d * m.d};
      }
    };
    void power(matrix<dual<dual<sycl::double4>>>& m) { m = m * m * m * m * m * m * m * m * m; })"));
}
