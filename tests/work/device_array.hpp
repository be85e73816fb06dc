// The queue and the device memory that these tests share.
#pragma once

#include <sycl/sycl.hpp>

#include <boost/test/unit_test.hpp>

#include <vector>

inline sycl::queue& test_queue() {
  static sycl::queue queue{sycl::property::queue::in_order{}};
  return queue;
}

template <typename T>
class device_array {
public:
  explicit device_array(const std::vector<T>& values)
      : size_(values.size()), data_(sycl::malloc_device<T>(size_, test_queue())) {
    test_queue().copy(values.data(), data_, size_).wait();
  }
  explicit device_array(std::size_t size, const T& value = T())
      : device_array(std::vector<T>(size, value)) {}
  device_array(const device_array&) = delete;
  device_array& operator=(const device_array&) = delete;
  ~device_array() { sycl::free(data_, test_queue()); }

  T* get() const { return data_; }

  /// The contents once everything queued has run.
  std::vector<T> read() const {
    std::vector<T> values(size_);
    test_queue().copy(data_, values.data(), size_).wait_and_throw();
    return values;
  }

private:
  std::size_t size_;
  T* data_;
};

/// Checks conditions inside a kernel, and reports on the host the line of one that failed.
class kernel_checks {
public:
  struct checker {
    void operator()(bool condition, int line = __builtin_LINE()) const {
      sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(
          state[condition ? 1 : 0])
          .store(line);
    }
    int* state;
  };

  checker get() const { return {state_.get()}; }

  void verify() const {
    const std::vector<int> state = state_.read();
    BOOST_TEST(state[0] == 0, "the kernel's check on line " << state[0] << " failed");
    BOOST_TEST(state[1] != 0, "no check of the kernel passed");
  }

private:
  device_array<int> state_{2};
};

template <typename Submit>
bool throws_code(sycl::errc code, const Submit& submit) {
  try {
    submit();
  } catch (const sycl::exception& error) {
    return error.code() == code;
  }
  return false;
}
