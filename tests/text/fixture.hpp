// Shared arrays, and kernels from text that run over them.
#pragma once

#include "extensions/device_fixture.hpp"

struct text_fixture : device_fixture {
  text_fixture() = default;
  text_fixture(const text_fixture&) = delete;
  text_fixture& operator=(const text_fixture&) = delete;
  ~text_fixture() {
    queue.wait();
    for (void* each : arrays) {
      sycl::free(each, queue);
    }
  }

  /// Element `i` is `first + i * step`.
  template <typename T>
  T* array(std::size_t count, int first = 0, int step = 0) {
    T* data = sycl::malloc_shared<T>(count, queue);
    for (std::size_t index = 0; index < count; ++index) {
      data[index] = static_cast<T>(first + static_cast<int>(index) * step);
    }
    arrays.push_back(data);
    return data;
  }

  template <typename... Args>
  void run(std::size_t global, std::size_t local, const kiln::kernel& code, Args&&... args) {
    kiln::launch(queue, sycl::nd_range<1>(global, local), code, args...).wait_and_throw();
  }

  std::vector<void*> arrays;
};

inline std::string diagnostics_for(const std::string& text,
                                   const kiln::codelet_options& options = {}) {
  return message_of(sycl::errc::build, [&] { kiln::codelet::from_source(text, options); });
}
