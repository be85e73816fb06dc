// Queues on the pretend driver, and counts of its calls.
#pragma once

#include "fake_driver.hpp"
#include "runtime/fixture.hpp"

#include <cstring>

struct with_fake_driver : with_queue {
  with_fake_driver() {
    fake_cuda::take_launches();
    fake_cuda::on_run(nullptr);
  }

  /// How often `action` makes the driver call `function`.
  static int calls_in(const std::string& function, const std::function<void()>& action) {
    const int before = fake_cuda::calls_of(function);
    action();
    return fake_cuda::calls_of(function) - before;
  }

  /// From now on each kernel adds one to the int that is its first parameter's target.
  static void count_in_first_parameter() {
    fake_cuda::on_run([](const fake_cuda::launch& running) {
      void* target = nullptr;
      std::memcpy(static_cast<void*>(&target), running.parameters.at(0).data(), sizeof target);
      ++*static_cast<int*>(fake_cuda::backing(target));
    });
  }

  static sycl::event add_one(sycl::queue& queue, int* cell,
                             const std::vector<sycl::event>& after = {}) {
    return queue.single_task(after, [=] { ++*cell; });
  }

  /// The one asynchronous error that the queues have.
  std::string take_error() {
    q.wait_and_throw();
    in_order.wait_and_throw();
    BOOST_REQUIRE(errors.size() == 1U);
    return std::exchange(errors, {}).front();
  }
};

template <typename T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)}; // NOLINT(bugprone-sizeof-expression)
}
