// A call is refused if its two sides lay out a type differently, and only then.
#include "device_fixture.hpp"
#include "support/scratch_folder.hpp"

namespace model {
struct site;
struct hidden; // Never defined in the program.
SYCL_EXTERNAL int weigh(const site& one, hidden* state);

struct site {
  double sigma, epsilon;
  SYCL_EXTERNAL int rank() const;
};
SYCL_EXTERNAL int in_program(const site& one) { return static_cast<int>(one.sigma); }
} // namespace model

SYCL_EXTERNAL int entry();

namespace {

using kiln::codelet;

const std::string same_site = "namespace model { struct hidden { int x; }; "
                              "struct site { double sigma, epsilon; int rank() const; }; }";
const std::string narrow_site = "namespace model { struct hidden; "
                                "struct site { float sigma, epsilon; int rank() const; }; }";

struct layout_fixture : device_fixture {
  /// Links a caller of `function` that knows the types `mine` to a definition that knows `theirs`.
  /// Returns the refusal.
  std::string link(const std::string& function, const std::string& mine,
                   const std::string& theirs) {
    const auto caller = codelet::from_source(
        mine + ";" + function + "; int entry() { return 7; } auto keep() { return &f; }",
        kiln::codelet_options().name("a"));
    const auto definition = codelet::from_source(theirs + ";" + function + "{ __builtin_trap(); }",
                                                 kiln::codelet_options().name("b"));
    return message_of(sycl::errc::build, [&] {
      queue.single_task(kiln::link([out = cells] { *out = entry(); }, caller, definition));
    });
  }

  int weigh(const codelet& code) {
    queue.single_task(kiln::link([out = cells] { *out = model::weigh({1, 2}, nullptr); }, code));
    return cell();
  }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(a_structure, layout_fixture)

BOOST_AUTO_TEST_CASE(is_compared_with_the_programs_even_from_a_file) {
  const std::string body =
      "namespace model { int weigh(const site& s, hidden*) { return s.sigma + s.epsilon; } }";
  const kiln_test::scratch_folder scratch;
  codelet::from_source(narrow_site + body).save(scratch / "narrow.kcl");
  check_contains(
      message_of(sycl::errc::build, [&] { weigh(codelet::from_file(scratch / "narrow.kcl")); }),
      "layout of 'model::site': it has 'double epsilon' at byte 8 in the program, and "
      "'float epsilon' at byte 4 in the codelet 'codelet.cpp'");
  BOOST_TEST(weigh(codelet::from_source(same_site + body)) == 3);
}

BOOST_AUTO_TEST_CASE(is_compared_as_a_member_functions_object) {
  const auto code =
      codelet::from_source(narrow_site + "int model::site::rank() const { return 1; }");
  const auto kernel = [out = cells] { *out = model::site{}.rank(); };
  check_contains(
      message_of(sycl::errc::build, [&] { queue.single_task(kiln::link(kernel, code)); }),
      "layout of 'model::site'");
}

BOOST_AUTO_TEST_CASE(is_compared_when_a_codelet_calls_what_the_kernel_calls_too) {
  const auto code = codelet::from_source(narrow_site + R"(
    namespace model { int in_program(const site&); }
    int entry() { return model::in_program({}); })");
  const auto kernel = [out = cells] { *out = model::in_program({}) + entry(); };
  check_contains(
      message_of(sycl::errc::build, [&] { queue.single_task(kiln::link(kernel, code)); }),
      "at byte 8 in the program; define it alike");
}

BOOST_AUTO_TEST_CASE(is_compared_however_it_is_reached) {
  const std::string holders = R"(;
    struct nest { int tag; s parts[2]; };
    struct list { list* next; s* item; };
    struct heir : s {};
    union either { s one; long other; })";
  for (const char* function :
       {"void f(s)", "void f(int, s*)", "void f(s&&)", "void f(const s* const*)", "s f()", "s& f()",
        "void f(s (&)[3])", "void f(nest)", "void f(list*)", "void f(heir&)", "void f(either&)",
        "void f(std::array<s, 4>&)", "void f(const sycl::accessor<s>&)",
        "void f(sycl::local_accessor<s>)"}) {
    BOOST_TEST_CONTEXT(function) {
      check_contains(link(function, "struct s { int n; float x; }" + holders,
                          "struct s { int n, x; }" + holders),
                     "it has 'float x' at byte 4 in the codelet 'a', and 'int x' at byte 4 in the "
                     "codelet 'b'");
    }
  }
}

BOOST_AUTO_TEST_CASE(that_differs_is_refused_with_the_difference) {
  const std::array<const char*, 3> cases[] = {
      {"struct s { double x, y; }", "struct s { double y, x; }", "'double x' at byte 8"},
      {"struct s { int n; float x; }", "struct s { float a; int b; }", "'float a' at byte 0"},
      {"struct s { int n; }", "struct s { unsigned n; }", "'unsigned int n' at byte 0"},
      {"struct s { double x; int n; }", "struct s { double x; int n, m; }", "nothing there"},
      {"struct s { float x[3]; }", "struct s { float x[4]; }", "layout of 's'"},
      {"struct s { char c; int n; }", "struct [[gnu::packed]] s { char c; int n; }", "at byte 1"},
      {"struct s { int a : 3; }", "struct s { int a : 4; }", "'int a : 4' at bit 0"},
      {"struct s { double* x; }", "struct s { float* x; }", "'float * x' at byte 0"},
      {"struct s { sycl::float4 x; }", "struct s { sycl::int4 x; }", "layout of 's'"},
      {"struct s { float x[3]; }", "struct alignas(16) s { float x[3]; }", "of 16 bytes"},
      {"struct s { float x[4]; }", "struct alignas(16) s { float x[4]; }", "an alignment of 16"},
      {"enum class s : short {}", "enum class s : int {}", "a signed integer of 4 bytes"},
      {"union s { int n; float x; }", "union s { int n, x; }", "'int x' at byte 0"}};
  for (const auto& [mine, theirs, difference] : cases) {
    BOOST_TEST_CONTEXT(theirs) { check_contains(link("void f(s&)", mine, theirs), difference); }
  }
}

BOOST_AUTO_TEST_CASE(that_is_only_spelt_differently_links) {
  const std::pair<const char*, const char*> cases[] = {
      {"struct s { double x, y; }", "struct s"},
      {"struct s { double x, y; }", "class s { const double a, b; int g() const; static int k; }"},
      {"struct s { double x, y, z; }", "struct s { double at[3]; }"},
      {"struct s { double at[6]; }", "struct v { double x, y, z; }; struct s { v ends[2]; }"},
      {"struct s { long n; int m; }", "enum e : int {}; struct s { long long n; e m; }"},
      {"struct s { int a, b; }", "struct base { int a; }; struct s : base { int b; }"},
      {"struct s { sycl::float4 x; }", "struct s { float x[4]; }"},
      {"struct s { void* p; s* next; }", "struct t { struct s* up; }; struct s { t* p; s* next; }"},
      {"struct s { double* p; }", "struct v { double x, y, z; }; struct s { v* p; }"},
      {"struct t; struct s { t* p; }", "struct t { int n; }; struct s { t* p; }"},
      {"union s { int n; float x; }", "union s { float x; int n; }"}};
  for (const auto& [mine, theirs] : cases) {
    BOOST_TEST(link("void f(s&)", mine, theirs) == "(nothing was thrown)", theirs);
  }
}

BOOST_AUTO_TEST_SUITE_END()
