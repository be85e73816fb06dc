// Times one kernel as a lambda and from text: a long run, and the launch of a short one.
#include <sycl/ext/kiln.hpp>

#include "stopwatch.hpp"

namespace {

namespace kiln = sycl::ext::kiln;

#define WITH_TEXT(...)                                                                             \
  __VA_ARGS__                                                                                      \
  constexpr const char* shared_text = #__VA_ARGS__;

WITH_TEXT(inline void sum_field(const float* x, float* field, int count) {
  const std::size_t own = sycl::khr::this_nd_item<1>().get_global_id(0);
  float sum = 0;
  for (int other = 0; other < count; ++other) {
    const float distance = x[own] - x[other];
    sum += sycl::exp(-distance * distance);
  }
  field[own] = sum;
})

constexpr std::size_t group_size = 64;

/// Prints the best time for one launch in each way. They take turns, and must agree.
bool compare(sycl::queue& queue, const kiln::kernel& text, const char* name, std::size_t items,
             int count, int launches) {
  constexpr int samples = 40;
  const sycl::nd_range<1> space(items, group_size);
  auto* const x = sycl::malloc_device<float>(items, queue);
  auto* const field = sycl::malloc_device<float>(items, queue);
  queue.parallel_for(items, [=](sycl::id<1> i) { x[i] = static_cast<float>(i[0] % 101) / 50; });
  struct way {
    const char* name;
    std::function<void()> launch;
    double best = HUGE_VAL;
    std::vector<float> result;
  };
  way ways[] = {
      {"lambda",
       [&] { queue.parallel_for(space, [=](sycl::nd_item<1>) { sum_field(x, field, count); }); }},
      {"text", [&] { kiln::launch(queue, space, text, x, field, count); }}};
  for (int sample = 0; sample < samples; ++sample) {
    for (way& each : ways) {
      queue.fill(field, -1.F, items).wait();
      each.best = std::min(each.best, bench::seconds_for([&] {
                             for (int i = 0; i < launches; ++i) {
                               each.launch();
                             }
                             queue.wait();
                           }));
      each.result.resize(items);
      queue.copy(field, each.result.data(), items).wait();
    }
  }
  const bool agree = ways[0].result == ways[1].result && ways[0].result.back() > 0;
  for (const way& each : ways) {
    std::printf(agree ? "%s\t%s\t%.6g\n" : "%s\t%s\twrong\n", name, each.name,
                each.best / launches);
  }
  sycl::free(x, queue);
  sycl::free(field, queue);
  return agree;
}

} // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  std::printf("device\t%s\n", queue.get_device().get_info<sycl::info::device::name>().c_str());
  const kiln::kernel text = kiln::codelet::from_source(std::string(shared_text) + R"(
        KILN_KERNEL void run(const float* x, float* field, int count) { sum_field(x, field, count); })")
                                .kernel("run");
  const bool is_long_right = compare(queue, text, "long_kernel", 32768, 1024, 2);
  const bool is_short_right = compare(queue, text, "launch", group_size, 1, 1000);
  return is_long_right && is_short_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
