// Devices and queues.
#include "queue.hpp"

#include "gil.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace kiln::python {
namespace {

using namespace nb::literals;
constexpr auto cuda = sycl::backend::ext_oneapi_cuda;

void throw_first(const sycl::exception_list& errors) {
  if (errors.size() != 0) {
    std::rethrow_exception(*errors.begin());
  }
}

sycl::queue on_stream(const sycl::device& device, std::uintptr_t stream) {
  return sycl::make_queue<cuda>(reinterpret_cast<CUstream_st*>(stream),
                                sycl::queue(device).get_context(), throw_first);
}

bool is_complete(const sycl::event& use) {
  return use.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

void bind_device(nb::module_& module) {
  const auto name = [](const sycl::device& self) {
    return self.get_info<sycl::info::device::name>();
  };
  const auto platform = [](const sycl::device& self) {
    return self.get_platform().get_info<sycl::info::platform::name>();
  };
  nb::class_<sycl::device>(module, "Device")
      .def_prop_ro("name", name)
      .def_prop_ro("platform", platform)
      .def_prop_ro("is_gpu", &sycl::device::is_gpu)
      .def_prop_ro("cuda_index", cuda_index)
      .def("__eq__", std::equal_to<sycl::device>(), nb::is_operator())
      .def("__hash__", std::hash<sycl::device>())
      .def("__repr__", [=](const sycl::device& self) {
        return "<kiln.Device " + name(self) + " (" + platform(self) + ")>";
      });
  module.def("devices", [] { return sycl::device::get_devices(); }, nb::call_guard<released_gil>());
}

} // namespace

queue::queue(const sycl::device& device)
    : commands(device, throw_first, sycl::property::queue::in_order()), device(device) {}

queue::queue(const sycl::device& device, std::uintptr_t stream)
    : commands(on_stream(device, stream)), device(device), has_programs_stream(true) {}

queue::~queue() {
  try {
    if (!kept_.empty()) {
      kept_.back().first.wait();
    }
  } catch (const sycl::exception&) {
    return; // In a forked child, the commands stay the parent's.
  }
}

void queue::wait() {
  const auto finished = std::exchange(kept_, {});
  try {
    without_gil([&] { commands.wait(); });
  } catch (const sycl::exception&) {
    kept_.insert(kept_.begin(), finished.begin(), finished.end()); // A recording refused the wait.
    throw;
  }
  without_gil([&] { commands.throw_asynchronous(); });
}

void queue::keep(sycl::event use, std::shared_ptr<void> owner) {
  // Asking the driver costs as much as a launch, so it is asked about many at once.
  constexpr std::size_t batch = 16;
  decltype(kept_) finished;
  if (kept_.size() >= 2 * batch && is_complete(kept_[batch - 1].first)) {
    std::move(kept_.begin(), kept_.begin() + batch, std::back_inserter(finished));
    kept_.erase(kept_.begin(), kept_.begin() + batch);
  }
  kept_.emplace_back(std::move(use), std::move(owner));
}

const queue_ref& default_queue() {
  static const auto* const only = new queue_ref(std::make_shared<queue>(sycl::device()));
  return *only;
}

std::optional<int> cuda_index(const sycl::device& device) {
  return device.get_backend() == cuda ? std::optional(sycl::get_native<cuda>(device))
                                      : std::nullopt;
}

void bind_queues(nb::module_& module) {
  bind_device(module);
  nb::class_<queue>(module, "Queue")
      .def(
          "__init__",
          [](queue* self, const std::optional<sycl::device>& device,
             std::optional<std::uintptr_t> stream) {
            const sycl::device chosen = device ? *device : sycl::device();
            stream ? new (self) queue(chosen, *stream) : new (self) queue(chosen);
          },
          "device"_a = nb::none(), nb::kw_only(), "cuda_stream"_a = nb::none())
      .def_ro("device", &queue::device)
      .def("wait", &queue::wait);
  module.def("default_queue", default_queue);
}

} // namespace kiln::python
