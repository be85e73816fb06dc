// Runs a test's code in a kernel and on the host.
#pragma once

#include <sycl/sycl.hpp>

#include <boost/test/unit_test.hpp>

#include <vector>

inline sycl::queue& test_queue() {
  static sycl::queue queue{sycl::property::queue::in_order{}};
  return queue;
}

template <typename T>
bool device_supports() {
  const sycl::device device = test_queue().get_device();
  return (!std::is_same_v<T, double> || device.has(sycl::aspect::fp64)) &&
         (!std::is_same_v<T, sycl::half> || device.has(sycl::aspect::fp16));
}

/// Calls `function(input, outputs)` in one work-item for each input, with `width` outputs each.
template <typename Output, typename Input, typename Function>
std::vector<Output> map_in_kernel(const std::vector<Input>& inputs, std::size_t width,
                                  Function function) {
  sycl::queue& queue = test_queue();
  std::vector<Output> outputs(inputs.size() * width);
  auto* from = sycl::malloc_device<Input>(inputs.size(), queue);
  auto* to = sycl::malloc_device<Output>(outputs.size(), queue);
  queue.copy(inputs.data(), from, inputs.size());
  queue.copy(outputs.data(), to, outputs.size());
  queue.parallel_for(inputs.size(), [=](sycl::id<1> i) { function(from[i], to + i[0] * width); });
  queue.copy(to, outputs.data(), outputs.size()).wait_and_throw();
  sycl::free(from, queue);
  sycl::free(to, queue);
  return outputs;
}

/// As `map_in_kernel`, then again on the host. `check` gets the outputs of each, and whether they
/// are the host's.
template <typename Output, typename Input, typename Function, typename Check>
void map_on_both_sides(const std::vector<Input>& inputs, std::size_t width, Function function,
                       Check check) {
  BOOST_TEST_CONTEXT("in a kernel") {
    check(map_in_kernel<Output>(inputs, width, function), false);
  }
  std::vector<Output> outputs(inputs.size() * width);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    function(inputs[i], &outputs[i * width]);
  }
  BOOST_TEST_CONTEXT("on the host") { check(outputs, true); }
}

/// Remembers the line of the first expectation that fails.
struct expectation {
  void operator()(bool holds, int line = __builtin_LINE()) const {
    *failed_line = holds || *failed_line != 0 ? *failed_line : line;
  }

  /// Compares a vec, a swizzle or an marray with a list of elements.
  template <typename Array>
  void operator()(const Array& array, const typename Array::value_type (&elements)[Array::size()],
                  int line = __builtin_LINE()) const {
    bool holds = true;
    KILN_FOR_ELEMENTS(i, Array::size()) { holds &= array[i] == elements[i]; }
    (*this)(holds, line);
  }

  int* failed_line;
};

/// Runs `body(expect, one)` on both sides. `one` is 1, which the compiler cannot know.
template <typename Body>
void expect_on_both_sides(Body body) {
  map_on_both_sides<int>(
      std::vector<int>{1}, 1, [=](int one, int* line) { body(expectation{line}, one); },
      [](const std::vector<int>& lines, bool) {
        BOOST_TEST(lines[0] == 0, "line " << lines[0] << " fails");
      });
}
