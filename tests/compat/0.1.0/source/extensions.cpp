// Codelets, their options and files, specialisation, precompiling and the statistics.
#include "side.hpp"

#include <cstdlib>
#include <unistd.h>

SYCL_EXTERNAL int slot(int x);

namespace SIDE {
SYCL_EXTERNAL int negate(int x) { return -x; }
} // namespace SIDE

namespace {

/// A path in the folder that holds the release's unpacked files.
std::string stored(const char* name) {
  const char* folder = std::getenv("KILN_RELEASE_FILES");
  CHECK(folder != nullptr);
  return std::string(folder) + "/" + name;
}

struct call_slot {
  int* cell;
  void operator()(sycl::id<1>) const { *cell = slot(*cell); }
};

template <typename... Codelets>
int slot_of(int x, const Codelets&... code) {
  sycl::queue queue(rethrow_first);
  shared_vector<int> cell(1, x, queue);
  queue.parallel_for(1, kiln::link(call_slot{cell.data()}, code...));
  queue.wait_and_throw();
  return cell[0];
}

} // namespace

TEST(text_compiles_with_each_option_and_is_saved) {
  auto options = kiln::codelet_options().define("FACTOR", "3").define("ONE").flag("-DTWO=2");
  options.include_directory(stored("include")).name("user.cpp");
  const auto code = kiln::codelet::from_source(
      "#include \"offset.hpp\"\nint slot(int x) { return FACTOR * x + ONE + TWO + offset; }",
      options);
  CHECK(slot_of(5, code) == 118);

  const std::string path = stored("saved-") + std::to_string(getpid()) + ".kcl";
  code.save(path);
  const auto loaded = kiln::codelet::from_file(path);
  unlink(path.c_str());
  CHECK(slot_of(5, std::vector{loaded}) == 118);
  CHECK_THROWS(invalid, kiln::codelet::from_file(path));

  std::string message;
  try {
    kiln::codelet::from_source("int slot(int) { return unknown; }", options);
  } catch (const sycl::exception& error) {
    message = error.what();
  }
  CHECK(contains(message, "user.cpp:1"));
}

TEST(the_releases_codelet_files_run) {
  CHECK(slot_of(3, kiln::codelet::from_file(stored("plain.kcl"))) == 78);
  const auto calling = kiln::codelet::from_file(stored("calling.kcl"));
  const auto helper = kiln::codelet::from_source("int helper(int x) { return 2 * x; }");
  CHECK(slot_of(4, calling, helper) == 9);
  CHECK_THROWS(kernel, slot_of(-1, calling, helper));
  CHECK_THROWS(build, slot_of(4, calling));
}

TEST(a_function_of_the_program_is_a_codelet) {
  CHECK(slot_of(4, kiln::codelet::from_function<slot, SIDE::negate>()) == -4);
}

TEST(a_specialised_kernel_is_precompiled_and_counted) {
  sycl::queue queue(rethrow_first);
  shared_vector<int> out(4, queue);
  const kiln::specialized<std::array<int, 2>> line{{3, 1}};
  const auto kernel = [=, out = out.data()](sycl::id<1> i) {
    out[i] = line.get()[0] * static_cast<int>(i) + line.get()[1];
  };
  const kiln::jit_statistics before = kiln::statistics();
  kiln::precompile(queue, 4, kernel).wait_and_throw();
  queue.parallel_for(4, kernel).wait();
  CHECK(out[3] == 10);

  struct {
    kiln::jit_statistics after;
    volatile std::uint64_t beyond;
  } frame{{}, 0xC0FFEE};
  new (&frame.after) kiln::jit_statistics(kiln::statistics());
  const kiln::jit_statistics& after = frame.after;
  CHECK(frame.beyond == 0xC0FFEE);
  CHECK(after.kernels_compiled + after.disk_hits + after.memory_hits >
        before.kernels_compiled + before.disk_hits + before.memory_hits);
  CHECK(after.memory_hits > before.memory_hits);
  CHECK(after.codelets_compiled == before.codelets_compiled);
  CHECK(0 <= after.driver_seconds && after.driver_seconds <= after.jit_seconds);
}
