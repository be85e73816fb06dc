// Kernels that are written as C++ text: their names, arguments, local memory and links.
#include "fixture.hpp"
#include "support/scratch_folder.hpp"

#include <future>
#include <span>

SYCL_EXTERNAL void step(int* cells, int index);
SYCL_EXTERNAL int from_the_program(int x) { return x + 100; }
SYCL_EXTERNAL void add_ten(int* cells, int index) { cells[index] += 10; }

namespace {

kiln::codelet compile(const std::string& text, const kiln::codelet_options& options = {}) {
  return kiln::codelet::from_source(
      "#define ID sycl::khr::this_nd_item<1>().get_global_id(0)\n"
      "#define LOCAL_ID sycl::khr::this_nd_item<1>().get_local_id(0)\n"
      "#define BARRIER sycl::group_barrier(sycl::khr::this_group<1>())\n" +
          text,
      options);
}

constexpr const char* reverse_text = R"(
  namespace md {
  template <class T, int N = 64> KILN_KERNEL void reverse(T* data, T shift) {
    static_assert(N > 0, "a tile has elements");
    KILN_LOCAL T tile[N];
    tile[LOCAL_ID] = data[ID];
    BARRIER;
    data[ID] = tile[N - 1 - LOCAL_ID] + shift;
  }
  template void reverse<int, 8>(int*, int);
  }
  static KILN_KERNEL void idle() {})";

struct particle {
  float position[3];
  int type;
  double* charge;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(kernels, text_fixture)

BOOST_AUTO_TEST_CASE(a_template_is_instantiated_by_its_name_also_from_a_file) {
  const kiln_test::scratch_folder scratch;
  compile(reverse_text).save(scratch / "reverse.kcl");
  const auto code = kiln::codelet::from_file(scratch / "reverse.kcl");
  const kiln::kernel reverse = code.kernel("::md::reverse< float >");
  float* data = array<float>(128, 0, 1);
  run(128, 64, reverse, data, 0.5);
  for (int index = 0; index < 128; ++index) {
    BOOST_TEST(data[index] == (index ^ 63) + 0.5F);
  }
  BOOST_TEST(reverse.name() == "md::reverse<float, 64>");
  const auto parameters = reverse.parameters();
  BOOST_REQUIRE(parameters.size() == 2U);
  BOOST_TEST(parameters[0].type == "float *");
  BOOST_TEST(parameters[1].name == "shift");
  BOOST_TEST(parameters[1].size == 4U);

  const auto before = kiln::statistics();
  run(128, 64, code.kernel("::md::reverse< float >"), data, 0.5);
  code.kernel("md::reverse<int,8>");
  const auto after = kiln::statistics();
  BOOST_TEST(after.codelets_compiled + after.kernels_compiled + after.disk_hits ==
             before.codelets_compiled + before.kernels_compiled + before.disk_hits);
}

BOOST_AUTO_TEST_CASE(a_bad_name_is_refused_with_the_good_ones) {
  const auto code = compile(reverse_text);
  const auto refusal = [&](sycl::errc kind, const char* name) {
    return message_of(kind, [&] { code.kernel(name); });
  };
  check_contains(refusal(sycl::errc::invalid, "reverse"),
                 "no kernel 'reverse'; it has 'md::reverse<int, 8>', 'idle', 'md::reverse<...>'");
  check_contains(refusal(sycl::errc::build, "md::reverse<int, -1>"), "a tile has elements");
  check_contains(refusal(sycl::errc::build, "md::reverse<nothing>"), "'nothing'");
  check_contains(
      message_of(sycl::errc::invalid,
                 [] { compile("KILN_KERNEL void f(int) {} KILN_KERNEL void f() {}").kernel("f"); }),
      "2 kernels called 'f'");
  run(1, 1, code.kernel("idle"));
}

BOOST_AUTO_TEST_CASE(what_cannot_be_a_kernel_or_in_local_memory_is_refused) {
  const std::pair<const char*, const char*> cases[] = {
      {"KILN_KERNEL int f() { return 1; }", "must return void"},
      {"KILN_KERNEL void f(int& x) {}", "cannot take 'x'"},
      {"struct s { KILN_KERNEL void f() {} };", "must be static"},
      {"struct s { ~s() {} }; KILN_KERNEL void f(s x) {}", "not device-copyable"},
      {"void f() { KILN_LOCAL int x = 1; }", "cannot have an initialiser"},
      {"void f() { alignas(256) KILN_LOCAL int x; }", "at most 128 bytes"},
      {"void f(KILN_LOCAL int* x) {}", "not a parameter"},
      {"[[sycl::reqd_sub_group_size(8)]] void f() {}", "only a kernel can require"}};
  for (const auto& [text, message] : cases) {
    check_contains(diagnostics_for(text), message);
  }
}

BOOST_AUTO_TEST_CASE(arguments_of_every_shape_arrive) {
  const auto code = compile(R"(
    struct atom { float x, y, z; int kind; double* q; };
    struct pair { float a, b; };
    struct mixed { char c; double d; };
    struct empty {};
    enum class mode : short { on = 7 };
    KILN_KERNEL void take(double* out, bool flag, signed char small, unsigned long big, float real,
                          mode choice, empty, pair two, mixed both, const atom& one, sycl::float4 v,
                          const int* none) {
      const double all[] = {1.0 * flag, 1.0 * small, 1.0 * big, real, 1.0 * int(choice), two.b,
                            1.0 * both.c, both.d, one.z, 1.0 * one.kind, *one.q, v.w(), none ? 0. : 1.};
      out[ID] = all[ID];
    })");
  struct mixed {
    char c;
    double d;
  };
  struct empty {};
  double* out = array<double>(13);
  const particle one{{1, 2, 3}, 4, array<double>(1, 5)};
  const std::vector<double> expected{1, -3, 0x1p40, 2, 7, 9, 6, 0.25, 3, 4, 5, 8, 1};
  run(13, 13, code.kernel("take"), out, 2, -3.9, 1LL << 40, 2, 7, empty{},
      std::array<float, 2>{0, 9}, mixed{6, 0.25}, one, sycl::float4(0, 0, 0, 8), nullptr);
  BOOST_TEST(std::vector<double>(out, out + 13) == expected, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_wrong_argument_names_its_parameter_and_the_queue_goes_on) {
  const kiln::kernel code = compile(R"(
    struct atom { float x, y, z, mass; double* q; };
    KILN_KERNEL void fill(int* cells, int value, atom* atoms) { cells[ID] = value; })")
                                .kernel("fill");
  const auto refusal = [&](auto&&... args) {
    return message_of(sycl::errc::kernel_argument, [&] { run(1, 1, code, args...); });
  };
  check_contains(refusal(cells), "takes 3 arguments (int *cells, int value, atom *atoms), but was "
                                 "given 1; there is none for 'value'");
  check_contains(refusal(cells, 1, nullptr, 2), "but was given 4");
  check_contains(refusal(array<float>(1), 1, nullptr),
                 "'cells', has the type 'int *' and cannot take this 'float *'");
  check_contains(refusal(static_cast<const int*>(cells), 1, nullptr), "its elements are const");
  check_contains(refusal(0, 1, nullptr), "'cells'");
  check_contains(refusal(cells, cells, nullptr), "'value'");
  check_contains(refusal(cells, 1e10, nullptr), "out of range");
  check_contains(refusal(cells, 1, static_cast<particle*>(nullptr)),
                 "at byte 12 the kernel has a floating-point number of 32 bits, and the program a "
                 "signed integer");
  check_contains(refusal(kiln::arguments().add(cells).add_bytes("ab", 2).add(nullptr)), "'value'");
  run(1, 1, code, static_cast<void*>(cells), 5U, nullptr);
  BOOST_TEST(cell() == 5);
}

BOOST_AUTO_TEST_CASE(later_launches_take_their_own_values_types_and_dimensions) {
  const kiln::kernel code = compile(R"(
    KILN_KERNEL void f(int* cells, short a, int b, long c) { *cells = a + 10 * b + 100 * c; })")
                                .kernel("f");
  for (const short a : {1, 2}) {
    run(1, 1, code, cells, a, 3 + a, 6L);
    BOOST_TEST(cell() == 630 + 11 * a);
    run(1, 1, code, cells, a, 2.5F, 7);
    BOOST_TEST(cell() == 720 + a);
    run(1, 1, code, cells, a, kiln::specialized<int>(a), 8L);
    BOOST_TEST(cell() == 800 + 11 * a);
    kiln::launch(queue, sycl::nd_range<2>({1, 1}, {1, 1}), code, cells, a, 0, 9L).wait();
    BOOST_TEST(cell() == 900 + a);
  }
}

BOOST_AUTO_TEST_CASE(a_list_of_arguments_is_built_and_changed_at_run_time) {
  const kiln::kernel code =
      compile("KILN_KERNEL void f(int* cells, int a, long b) { cells[ID] = a * b; }").kernel("f");
  const long three = 3;
  kiln::arguments list;
  list.add(cells).add(kiln::specialized<int>(2)).add_bytes(&three, sizeof three);
  const kiln::arguments earlier = list;
  run(1, 1, code, list.set(2, 21));
  BOOST_TEST(cell() == 42);
  run(1, 1, code, earlier);
  BOOST_TEST(cell() == 6);
}

BOOST_AUTO_TEST_CASE(a_specialized_argument_is_a_constant_and_precompile_builds_for_it) {
  const kiln::kernel code = compile(R"(
    int nowhere();
    struct options { bool is_odd; int value; };
    KILN_KERNEL void f(int* cells, long use, options given) {
      cells[ID] = use || given.is_odd ? nowhere() : given.value;
    })")
                                .kernel("f");
  struct options {
    bool is_odd;
    int value;
  };
  const kiln::specialized<options> given{{false, fresh_number()}};
  const kiln::specialized<int> no = 0;
  kiln::precompile(queue, sycl::nd_range<1>(1, 1), code, cells, no, given).wait_and_throw();
  const auto compiled = kiln::statistics().kernels_compiled;
  run(1, 1, code, cells, no, given);
  BOOST_TEST(kiln::statistics().kernels_compiled == compiled);
  BOOST_TEST(cell() == given->value);
  check_contains(message_of(sycl::errc::build, [&] { run(1, 1, code, cells, 0, given); }),
                 "kernel 'f' cannot be built: it calls 'nowhere()'");
}

BOOST_AUTO_TEST_CASE(accessors_are_passed_as_themselves_or_as_pointers) {
  const auto code = compile(R"(
    KILN_KERNEL void f(sycl::accessor<int, 2> out, const int* in, sycl::local_accessor<int> a, int* b) {
      KILN_LOCAL int c[4];
      const auto item = sycl::khr::this_nd_item<2>();
      const int i = item.get_local_linear_id();
      a[i] = in[i], b[i] = 10 * in[i], c[i] = 100 * in[i];
      sycl::group_barrier(item.get_group());
      out[item.get_global_id()] = a[3 - i] + b[3 - i] + c[3 - i];
    })");
  std::vector<int> numbers{0, 0, 1, 2, 3, 4};
  sycl::buffer<int> in(numbers);
  sycl::buffer<int, 2> out({2, 2});
  const auto submit = [&](auto mode) {
    queue.submit([&](sycl::handler& group) {
      kiln::launch(group, sycl::nd_range<2>({2, 2}, {2, 2}), code.kernel("f"),
                   sycl::accessor(out, group, mode),
                   sycl::accessor(in, sycl::range(4), sycl::id(2), sycl::read_only),
                   sycl::local_accessor<int>(4, group), sycl::local_accessor<int>(4, group));
    });
  };
  check_contains(message_of(sycl::errc::kernel_argument, [&] { submit(sycl::read_only); }),
                 "'out'");
  submit(sycl::write_only);
  const sycl::host_accessor result(out);
  BOOST_TEST(result[0][0] == 444);
  BOOST_TEST(result[1][0] == 222);
}

BOOST_AUTO_TEST_CASE(a_local_variable_is_one_object_wherever_its_function_is_called) {
  const auto code = compile(R"(
    KILN_LOCAL int outer;
    int& counter() { KILN_LOCAL int value; return value; }
    int read_outer() { return outer; }
    template <int N> int& each() { static KILN_LOCAL int value; return value; }
    KILN_KERNEL void f(int* cells) {
      KILN_LOCAL sycl::int2 a[2], b[2];
      sycl::int2* both[] = {a, b};
      if (LOCAL_ID == 0) {
        counter() = ID, outer = 10, each<1>() = 100, each<2>() = 1000;
        both[0][1] = sycl::int2(0), both[1][1] = sycl::int2(10000);
      }
      BARRIER;
      cells[ID] = counter() + read_outer() + each<1>() + each<2>() + both[ID % 2][1].y();
    })");
  run(8, 4, code.kernel("f"), cells);
  BOOST_TEST(cell(2) == 1110);
  BOOST_TEST(cell(7) == 11114);
}

BOOST_AUTO_TEST_CASE(too_much_local_memory_is_refused) {
  const auto code = compile(R"(KILN_KERNEL void f(int* cells) {
    KILN_LOCAL int huge[1 << 28]; huge[cells[ID]] = 1; BARRIER; cells[ID] = huge[ID]; })");
  check_contains(
      message_of(sycl::errc::memory_allocation, [&] { run(2, 2, code.kernel("f"), cells); }),
      "kernel 'f' needs 1073741824 bytes of local memory");
}

BOOST_AUTO_TEST_CASE(attributes_take_effect) {
  const std::size_t lanes =
      queue.get_device().get_info<sycl::info::device::sub_group_sizes>().front();
  const auto code = compile(R"(
    template <int Lanes> [[sycl::reqd_sub_group_size(Lanes)]] KILN_KERNEL void lanes(int* cells) {
      cells[ID] = sycl::khr::this_sub_group().get_max_local_range()[0];
    }
    KILN_KERNEL [[sycl::reqd_work_group_size(4)]] void four() {})");
  run(32, 32, code.kernel("lanes<" + std::to_string(lanes) + ">"), cells);
  BOOST_TEST(cell() == static_cast<int>(lanes));
  check_contains(message_of(sycl::errc::kernel_not_supported,
                            [&] { run(4, 4, code.kernel("lanes<3>"), cells); }),
                 "kernel 'lanes<3>' needs sub-groups of 3");
  check_contains(message_of(sycl::errc::nd_range, [&] { run(8, 8, code.kernel("four")); }),
                 "requires work-groups of");
}

BOOST_AUTO_TEST_CASE(a_linked_codelet_wins_over_the_kernels_text_and_that_over_the_program) {
  const kiln::kernel code = compile(R"(
    int slot(int); int from_the_program(int);
    int first() { return 1; }
    int second() { return 2; }
    KILN_KERNEL void f(int* cells) { cells[0] = first(); cells[1] = second(); cells[2] = slot(from_the_program(0)); })")
                                .kernel("f");
  const kiln::kernel filled =
      kiln::link(code, compile("int first(); int slot(int x) { return x + first(); }"));
  run(1, 1, filled, cells);
  BOOST_TEST(cell(1) == 2);
  BOOST_TEST(cell(2) == 101);
  run(1, 1, kiln::link(filled, std::vector{compile("int second() { return 20; }")}), cells);
  BOOST_TEST(cell(1) == 20);
  check_contains(message_of(sycl::errc::build, [&] { run(1, 1, code, cells); }), "'slot(int)'");
  check_contains(
      message_of(
          sycl::errc::build,
          [&] { run(1, 1, kiln::link(filled, compile("int second(int) { return 0; }")), cells); }),
      "the signatures and return types must be the same");
}

BOOST_AUTO_TEST_CASE(a_sequence_calls_each_codelet_in_turn) {
  const auto part = [](const char* change) {
    return compile(R"(int change(int x) { return CHANGE; }
      void step(int* cells, int index) {
        KILN_LOCAL int tile[4];
        tile[index] = cells[index];
        BARRIER;
        cells[index] = change(tile[3 - index]);
      })",
                   kiln::codelet_options{}.define("CHANGE", change));
  };
  const auto increment = part("x + 1");
  const auto run_sequence = [&](const std::vector<kiln::codelet>& parts) {
    const auto body = [data = cells](sycl::nd_item<1> item) {
      const int index = static_cast<int>(item.get_global_id(0));
      data[index] = index;
      step(data, index);
    };
    queue.parallel_for(sycl::nd_range<1>(4, 4), kiln::link(body, kiln::sequence<step>(parts)));
    return cell(1);
  };
  BOOST_TEST(run_sequence({increment, part("x * 3"), kiln::codelet::from_function<step, add_ten>(),
                           increment}) == (2 + 1) * 3 + 10 + 1);
  BOOST_TEST(run_sequence({}) == 1);
  check_contains(message_of(sycl::errc::build, [&] { run_sequence({increment, compile("")}); }),
                 "codelet 2 of the sequence of step(int*, int), 'codelet.cpp', does not define");
}

BOOST_AUTO_TEST_CASE(headers_and_constants_come_from_memory) {
  const auto run_with = [&](std::span<const int> values) {
    const auto options = kiln::codelet_options{}
                             .header("lib/a.h", "#include \"b.h\"")
                             .header("lib/b.h", "namespace lib { extern const int table[]; }")
                             .constant("lib::table", values);
    run(2, 2,
        compile("#include <lib/a.h>\ntemplate <int N> KILN_KERNEL void f(int* cells) { cells[ID] = "
                "lib::table[ID] * N; }",
                options)
            .kernel("f<2>"),
        cells);
    return cell(1);
  };
  BOOST_TEST(run_with(std::array{3, 4}) == 8);
  BOOST_TEST(run_with(std::array{3, 5}) == 10);
  const auto floats = kiln::codelet_options{}.constant("table", std::array{1.F, 2.F});
  check_contains(diagnostics_for("extern const int table[];", floats), "elements of another type");
  check_contains(diagnostics_for("extern const float table[3];", floats), "has 8 bytes");
  check_contains(diagnostics_for("", floats), "has no 'extern const T table[]'");
}

BOOST_AUTO_TEST_CASE(a_graph_keeps_kernels_whose_codelet_has_gone) {
  kiln::graph graph = kiln::record(queue, [&] {
    const auto code = compile(R"(int next(int x) { return x + 1; }
        KILN_KERNEL void add(int* cells) { cells[ID] = next(cells[ID]); }
        KILN_KERNEL void scale(int* cells, int factor) {
          KILN_LOCAL int tile[4];
          tile[LOCAL_ID] = cells[ID] * factor + LOCAL_ID; BARRIER; cells[ID] = tile[3 - LOCAL_ID];
        })");
    kiln::launch(queue, sycl::nd_range<1>(8, 4), code.kernel("add"), cells);
    kiln::launch(queue, sycl::nd_range<1>(8, 4), code.kernel("scale"), cells, 10);
  });
  graph.launch();
  BOOST_TEST(cell(0) == 13);
  graph.launch();
  BOOST_TEST(cell(0) == 113);
}

BOOST_AUTO_TEST_CASE(a_failure_names_the_kernel_and_its_callers) {
  const auto code = compile("inline void check(int i) { assert(i != 3); }\n"
                            "KILN_KERNEL void fails() { check(ID); }",
                            kiln::codelet_options{}.flag("-g").name("mine.cpp"));
  kiln::launch(queue, sycl::nd_range<1>(4, 2), code.kernel("fails"));
  const std::string report = failure();
  check_contains(report, "kernel 'fails' failed in work-item (3)");
  check_contains(report, "in check at mine.cpp:4\n  in fails at mine.cpp:5");
}

BOOST_AUTO_TEST_CASE(bounds_are_checked,
                     *boost::unit_test::label("bounds") * boost::unit_test::disabled()) {
  const auto code = compile(R"(KILN_KERNEL void f(int* cells, int global, int local, int dynamic) {
    KILN_LOCAL int tile[4];
    extern KILN_LOCAL int more[];
    tile[local] = more[dynamic] = 1; BARRIER; cells[global] = tile[0] + more[0]; })");
  const auto report = [&](int global, int local, int dynamic) {
    kiln::launch(queue, sycl::nd_range<1>(1, 1), code.kernel("f"), cells, global, local, dynamic,
                 kiln::local_memory(128));
    return failure();
  };
  check_contains(report(64, 0, 0), "write at index 64 of an allocation of size 64");
  check_contains(report(0, 4, 0), "write at index 4 of");
  check_contains(report(0, 3, 32), "write at index 32 of");
}

BOOST_AUTO_TEST_CASE(a_global_may_have_a_name_from_the_c_library) {
  const auto code = compile(R"(
    constexpr double y0 = 1, gamma = 2;
    namespace j1 { const int index = 4; }
    static int yn(int x, double) { return x; }
    extern const int time[];
    KILN_KERNEL void f(int* cells) { cells[0] = y0 + gamma + j1::index + yn(8, 0) + time[0]; })",
                            kiln::codelet_options{}.constant("time", std::array{16}));
  BOOST_TEST(code.log() == "");
  run(1, 1, code.kernel("f"), cells);
  BOOST_TEST(cell() == 31);
  check_contains(diagnostics_for("const int y0 = 1; const int y0 = 2;"), "redefinition of 'y0'");
}

BOOST_AUTO_TEST_CASE(a_header_of_the_texts_may_have_such_a_name_too) {
  const auto code = kiln::codelet::from_source(
      "#include \"model.h\"\nKILN_KERNEL void f(int* cells) { *cells = y0; }",
      kiln::codelet_options{}.header("model.h", "constexpr double y0 = 7;"));
  int* __restrict const restricted = cells;
  run(1, 1, code.kernel("f"), restricted);
  BOOST_TEST(cell() == 7);
}

BOOST_AUTO_TEST_CASE(a_templates_instance_has_the_headers_that_its_codelet_had) {
  const kiln_test::scratch_folder folder;
  folder.write("amount.h", "constexpr int amount = 5;\n");
  const auto code =
      kiln::codelet::from_source("#include \"amount.h\"\ntemplate <int N> KILN_KERNEL void f(int* "
                                 "cells) { *cells = N * amount; }",
                                 kiln::codelet_options{}.flag("-I").flag(folder.path()));
  folder.write("amount.h", "constexpr int amount = 600;\n");
  run(1, 1, code.kernel("f<2>"), cells);
  BOOST_TEST(cell() == 10);
  std::filesystem::remove(folder / "amount.h");
  run(1, 1, code.kernel("f<3>"), cells);
  BOOST_TEST(cell() == 15);
}

BOOST_AUTO_TEST_CASE(a_local_variable_with_a_size_must_be_defined) {
  check_contains(diagnostics_for("extern KILN_LOCAL int tile[64]; int f() { return tile[1]; }"),
                 "'tile' is declared but not defined");
}

BOOST_AUTO_TEST_CASE(threads_compile_and_launch_side_by_side) {
  const auto code =
      compile("template <int N> KILN_KERNEL void f(int* cells) { cells[N] = N; }\n// " +
              std::to_string(fresh_number()));
  std::vector<std::future<void>> work;
  for (const char* name : {"f<1>", "f<2>", "f<1>"}) {
    work.push_back(
        std::async(std::launch::async, [&, name] { run(1, 1, code.kernel(name), cells); }));
  }
  std::ranges::for_each(work, &std::future<void>::get);
  BOOST_TEST(cell(1) + cell(2) == 3);
}

BOOST_AUTO_TEST_SUITE_END()
