// A queue with double precision, and arrays in its device's memory.
#pragma once

#include <sycl/sycl.hpp>

#include <algorithm>
#include <span>

namespace custom_force {

template <typename T>
class device_array {
public:
  device_array(sycl::queue& queue, std::size_t size)
      : queue_(queue), data_(sycl::malloc_device<T>(std::max<std::size_t>(size, 1), queue)) {
    if (!data_) {
      throw sycl::exception(sycl::errc::memory_allocation, "the device is out of memory");
    }
  }
  device_array(sycl::queue& queue, std::span<const T> values) : device_array(queue, values.size()) {
    if (!values.empty()) {
      queue.copy(values.data(), data_, values.size()).wait();
    }
  }
  device_array(const device_array&) = delete;
  device_array& operator=(const device_array&) = delete;
  ~device_array() { sycl::free(data_, queue_); }

  T* data() const { return data_; }

private:
  sycl::queue& queue_;
  T* data_;
};

/// In order, and it throws its asynchronous errors.
inline sycl::queue make_queue(const sycl::device& device) {
  if (!device.has(sycl::aspect::fp64)) {
    throw sycl::exception(sycl::errc::feature_not_supported,
                          device.get_info<sycl::info::device::name>() + " has no double precision");
  }
  const auto rethrow = [](const sycl::exception_list& errors) {
    for (const std::exception_ptr& error : errors) {
      std::rethrow_exception(error);
    }
  };
  return sycl::queue(device, rethrow, sycl::property::queue::in_order{});
}

} // namespace custom_force
