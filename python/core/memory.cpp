// The bytes of a kiln.Array, and their export through DLPack.
#include "memory.hpp"

#include "buffer_view.hpp"
#include "gil.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/vector.h>

namespace kiln::python {
namespace {

/// As cudaMalloc's.
constexpr std::size_t alignment = 256;

std::byte* allocate(queue& owner, std::size_t bytes) {
  void* data =
      sycl::aligned_alloc_device(alignment, std::max<std::size_t>(bytes, 1), owner.commands);
  if (data == nullptr) {
    throw sycl::exception(sycl::errc::memory_allocation,
                          "cannot allocate " + std::to_string(bytes) + " bytes on " +
                              owner.device.get_info<sycl::info::device::name>());
  }
  return static_cast<std::byte*>(data);
}

void copy(memory& self, nb::handle array, bool is_to_host) {
  const buffer_view host(array,
                         is_to_host ? PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE : PyBUF_C_CONTIGUOUS);
  if (host.size() != self.bytes) {
    throw nb::value_error("the arrays differ in size");
  }
  const queue_ref user = self.user;
  user->wait(); // In a recording this throws, before the copy is recorded.
  user->commands.memcpy(is_to_host ? host.buf : self.data, is_to_host ? self.data : host.buf,
                        self.bytes);
  user->wait();
}

std::pair<int, int> dlpack_device(const memory& self) {
  if (const std::optional<int> index = cuda_index(self.user->device)) {
    return {nb::device::cuda::value, *index};
  }
  if (!self.user->reaches_host_memory) {
    throw nb::buffer_error("other libraries cannot reach this device's memory. Use numpy(), or "
                           "the CUDA back end for NVIDIA's GPUs");
  }
  return {nb::device::cpu::value, 0};
}

nb::object to_dlpack(nb::handle array, const std::vector<std::size_t>& shape) {
  auto& self = nb::cast<memory&>(array);
  const auto [device_type, index] = dlpack_device(self);
  const auto type = self.type.to_dlpack();
  if (!type) {
    throw nb::buffer_error("DLPack has no structured types");
  }
  queue_ref(self.user)->wait();
  self.is_exported = true;
  return nb::cast(nb::ndarray<nb::array_api>(self.data, shape.size(), shape.data(), array, nullptr,
                                             *type, device_type, index),
                  nb::rv_policy::reference);
}

} // namespace

memory::memory(queue_ref owner, std::size_t bytes, element type)
    : user(std::move(owner)), bytes(bytes), type(type), data(allocate(*user, bytes)) {}

memory::~memory() {
  const released_gil unlocked;
  try {
    last_graph.wait();
    sycl::free(data, user->commands);
  } catch (const sycl::exception&) {
    return; // In a forked child, the commands stay the parent's.
  }
}

void memory::move_to(const queue_ref& next) {
  if (next != user) {
    queue_ref(user)->wait();
    std::exchange(user, next)->wait(); // Another thread may have launched meanwhile.
  }
}

void bind_memory(nb::module_& module) {
  nb::class_<memory>(module, "Memory")
      .def("__init__",
           [](memory* self, const queue_ref& owner, std::size_t bytes, nb::handle dtype) {
             new (self) memory(owner, bytes, element::of_numpy(dtype));
           })
      .def_ro("queue", &memory::user)
      .def_ro("nbytes", &memory::bytes)
      .def("_clear",
           [](memory& self) {
             self.user->commands.memset(self.data, 0, self.bytes);
             self.last_graph = self.user->last_graph;
           })
      .def("_copy", copy)
      .def("_to_dlpack", to_dlpack)
      .def("__dlpack_device__", dlpack_device);
}

} // namespace kiln::python
