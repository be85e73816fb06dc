// Times the driver's build of a copy and of a gather with 26 accesses, each of which is a failure
// site under KILN_CHECK=bounds. With the argument "-g", each site has a whole call stack.
#include "stopwatch.hpp"

#include <sycl/ext/kiln.hpp>

#include <chrono>
#include <numeric>
#include <random>

SYCL_EXTERNAL void work_item(std::size_t i, const int* in, int* out);

namespace {

namespace ext = sycl::ext::kiln;

constexpr int count = 1024;
constexpr const char* helpers = R"(
  static int load(const int* data, std::size_t i) { return data[i]; }
  static int through(const int* data, std::size_t i) { return load(data, load(data, i % 1024)); }
  template <int... K>
  static int gather(const int* data, std::size_t i, std::integer_sequence<int, K...>) {
    return (through(data, i + 7 * K) + ...);
  }
  void work_item(std::size_t i, const int* in, int* out) { out[i] = SALT + VALUE; })";

struct subject {
  const char* name;
  const char* value;
  int expected; ///< For work-item 0, where in[i] is i.
};

constexpr subject subjects[] = {
    {"copy", "load(in, i + 0)", 0},
    {"gather", "gather(in, i, std::make_integer_sequence<int, 13>())", 7 * 78}};

} // namespace

int main(int argc, char** argv) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  int* in = sycl::malloc_device<int>(count, queue);
  int* out = sycl::malloc_device<int>(count, queue);
  std::vector<int> identity(count);
  std::iota(identity.begin(), identity.end(), 0);
  queue.copy(identity.data(), in, count).wait();

  for (int sample = 0; sample < 4; ++sample) {
    for (const subject& each : subjects) {
      // A new constant keeps every cache, the driver's too, from having seen the kernel.
      const int salt = static_cast<int>(std::random_device()() % 1'000'000'000);
      auto options = ext::codelet_options{}.define("SALT", std::to_string(salt));
      options.define("VALUE", each.value).flag(argc > 1 ? argv[1] : "-g0");
      const auto code = ext::codelet::from_source(helpers, options);

      // Some drivers finish the build at the first launch, so that counts too.
      const ext::jit_statistics before = ext::statistics();
      const auto start = std::chrono::steady_clock::now();
      queue.parallel_for(count, ext::link([=](sycl::id<1> i) { work_item(i, in, out); }, code))
          .wait();
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      const ext::jit_statistics after = ext::statistics();
      const double in_kiln =
          (after.jit_seconds - after.driver_seconds) - (before.jit_seconds - before.driver_seconds);

      int first = 0;
      queue.copy(out, &first, 1).wait_and_throw();
      if (first != salt + each.expected) {
        return 1;
      }
      bench::report((std::string(each.name) + "_build").c_str(), elapsed.count() - in_kiln);
    }
  }
  sycl::free(in, queue);
  sycl::free(out, queue);
}
