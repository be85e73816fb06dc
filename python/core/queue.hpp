// A queue as Python sees it: in order, with its errors raised by whoever next waits.
#pragma once

#include <nanobind/nanobind.h>
#include <sycl/sycl.hpp>

#include <deque>
#include <memory>

namespace kiln::python {

namespace nb = nanobind;

/// Every member needs the GIL.
class queue {
public:
  explicit queue(const sycl::device& device);
  /// On one of the program's CUDA streams.
  queue(const sycl::device& device, std::uintptr_t stream);
  queue(const queue&) = delete;
  queue& operator=(const queue&) = delete;
  ~queue();

  /// Releases the GIL meanwhile. Throws what a kernel has reported.
  void wait();
  /// Holds `owner` until `use` is complete.
  void keep(sycl::event use, std::shared_ptr<void> owner);

  sycl::queue commands;
  /// Its last graph. A launch that follows one has not always reached the device's stream.
  sycl::event last_graph;
  const sycl::device device;
  const bool has_programs_stream = false;
  const bool reaches_host_memory = device.has(sycl::aspect::usm_system_allocations);

private:
  std::deque<std::pair<sycl::event, std::shared_ptr<void>>> kept_;
};

using queue_ref = std::shared_ptr<queue>;

/// On the default device.
const queue_ref& default_queue();

/// Nothing unless the device is one of CUDA's.
std::optional<int> cuda_index(const sycl::device& device);

void bind_queues(nb::module_& module);

} // namespace kiln::python
