// Takes another library's array through DLPack.
#pragma once

#include "queue.hpp"

#include <nanobind/ndarray.h>

namespace kiln::python {

struct dlpack_place {
  int device_type;
  int index;

  bool is_on_host() const;
  /// For one that is not on the host.
  bool is_reached_by(const sycl::device& device) const;
};

/// Nothing if the value does not speak DLPack.
std::optional<dlpack_place> place_of(nb::handle value);

/// For an array on a GPU, name the `reader`: its library makes that stream wait for its own.
nb::object capsule_of(nb::handle array, const queue* reader);

bool is_contiguous(const nb::ndarray<nb::ro>& tensor);

} // namespace kiln::python
