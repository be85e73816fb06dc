// Takes another library's array through DLPack.
#include "dlpack.hpp"

#include <nanobind/stl/pair.h>

namespace kiln::python {

using namespace nb::literals;

bool dlpack_place::is_on_host() const {
  return device_type == nb::device::cpu::value || device_type == nb::device::cuda_host::value;
}

bool dlpack_place::is_reached_by(const sycl::device& device) const {
  return device_type == nb::device::cuda_managed::value
             ? cuda_index(device).has_value()
             : device_type == nb::device::cuda::value && cuda_index(device) == index;
}

std::optional<dlpack_place> place_of(nb::handle value) {
  static const nb::handle name = PyUnicode_InternFromString("__dlpack_device__");
  const nb::object ask = nb::getattr(value, name, nb::none());
  if (ask.is_none()) {
    return std::nullopt;
  }
  const auto [device_type, index] = nb::cast<std::pair<int, int>>(ask());
  return dlpack_place{device_type, index};
}

nb::object capsule_of(nb::handle array, const queue* reader) {
  nb::object stream = nb::none();
  if (reader != nullptr) {
    const auto handle = reinterpret_cast<std::uintptr_t>(
        sycl::get_native<sycl::backend::ext_oneapi_cuda>(reader->commands));
    stream = nb::int_(std::max<std::uintptr_t>(handle, 1)); // DLPack calls the default stream 1.
  }
  const nb::object ask = array.attr("__dlpack__");
  try {
    return ask("stream"_a = stream, "max_version"_a = nb::make_tuple(1, 0));
  } catch (const nb::python_error& error) {
    // That is how a library from before version 1 answers.
    if (!error.matches(PyExc_TypeError)) {
      throw;
    }
  }
  return ask("stream"_a = stream);
}

bool is_contiguous(const nb::ndarray<nb::ro>& tensor) {
  std::int64_t expected = 1;
  for (std::size_t axis = tensor.ndim(); axis-- > 0 && tensor.size() != 0;) {
    if (tensor.shape(axis) != 1 && tensor.stride(axis) != expected) {
      return false;
    }
    expected *= static_cast<std::int64_t>(tensor.shape(axis));
  }
  return true;
}

} // namespace kiln::python
