// Arrays for graphs to work on, and a comparison with plain submission.
#pragma once

#include "extensions/device_fixture.hpp"

#include <cstring>

struct graph_fixture : device_fixture {
  static constexpr std::size_t n = 1000;
  /// The floats in each array.
  static constexpr std::size_t room = 4 * n;

  graph_fixture() { reset(); }
  ~graph_fixture() {
    for (float* array : {x, y, z}) {
      sycl::free(array, queue);
    }
  }

  void reset() {
    std::mt19937 random(1);
    std::vector<float> values(room);
    for (float* array : {x, y, z}) {
      std::generate(values.begin(), values.end(),
                    [&] { return static_cast<float>(random() % 4001) / 997 - 2; });
      queue.copy(values.data(), array, room).wait();
    }
  }

  std::vector<std::uint32_t> bits() {
    std::vector<std::uint32_t> all;
    for (const float* array : {x, y, z}) {
      all.resize(all.size() + room);
      queue.memcpy(&all[all.size() - room], array, room * sizeof(float)).wait();
    }
    return all;
  }

  /// Checks that two launches give the bits of two plain runs. Returns the graph's kernel count.
  std::size_t kernels_of(const std::function<void()>& step, int line = __builtin_LINE()) {
    reset();
    step();
    step();
    const std::vector<std::uint32_t> expected = bits();
    reset();
    const kiln::graph recorded = kiln::record(queue, step);
    recorded.launch();
    recorded.launch();
    BOOST_TEST((bits() == expected), "line " << line << ": the graph gives other bits");
    return recorded.kernel_count();
  }

  float* const x = sycl::malloc_device<float>(room, queue);
  float* const y = sycl::malloc_device<float>(room, queue);
  float* const z = sycl::malloc_device<float>(room, queue);
};
