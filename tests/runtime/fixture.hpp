// What the runtime's tests share: a queue that keeps its errors, and memory that frees itself.
#pragma once

#include <sycl/sycl.hpp>

#include <boost/test/unit_test.hpp>

#include <numeric>

struct with_queue {
  std::vector<std::string> errors;
  sycl::async_handler keep_errors = [this](const sycl::exception_list& list) {
    for (const auto& error : list) {
      try {
        std::rethrow_exception(error);
      } catch (const std::exception& thrown) {
        errors.emplace_back(thrown.what());
      }
    }
  };
  sycl::queue q{keep_errors};
  sycl::queue in_order{keep_errors, sycl::property::queue::in_order()};
  std::vector<void*> allocations;

  ~with_queue() {
    q.wait_and_throw();
    in_order.wait_and_throw();
    for (const std::string& error : errors) {
      BOOST_ERROR("unexpected asynchronous error: " + error);
    }
    for (void* memory : allocations) {
      sycl::free(memory, q);
    }
  }

  /// Filled with zeros.
  template <typename T>
  T* allocate(std::size_t count, sycl::usm::alloc kind = sycl::usm::alloc::device) {
    T* memory = sycl::malloc<T>(count, q, kind);
    allocations.push_back(memory);
    q.memset(memory, 0, count * sizeof(T)).wait();
    return memory;
  }

  template <typename T>
  std::vector<T> read(const T* memory, std::size_t count = 1) {
    std::vector<T> values(count);
    q.copy(memory, values.data(), count).wait();
    return values;
  }
};

inline std::vector<int> counting(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// The code of the sycl::exception that `action` throws, or success.
template <typename Action>
sycl::errc error_of(Action action) {
  try {
    action();
  } catch (const sycl::exception& error) {
    return static_cast<sycl::errc>(error.code().value());
  }
  return sycl::errc::success;
}

#define CHECK_FAILS(code, ...)                                                                     \
  BOOST_CHECK_EQUAL(sycl::make_error_code(error_of([&] { __VA_ARGS__; })).message(),               \
                    sycl::make_error_code(sycl::errc::code).message())
