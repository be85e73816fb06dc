// The type of an array's elements, between NumPy's, DLPack's and Kiln's descriptions.
#pragma once

#include "buffer_view.hpp"
#include "structure.hpp"

#include <nanobind/ndarray.h>

#include <optional>

namespace kiln::python {

struct element {
  char kind; ///< As NumPy has it: b, i, u, f, c, or V for a structure.
  std::size_t bytes;
  const structure* members = nullptr; ///< Where NumPy has described them.

  /// Nothing for objects, text or another byte order.
  static std::optional<element> of(const buffer_view& array);
  static element of_numpy(nanobind::handle dtype);
  static element of(nanobind::dlpack::dtype type);

  std::optional<nanobind::dlpack::dtype> to_dlpack() const;
  /// Needs the GIL. The result lives for ever.
  const kiln_abi::argument_type& pointer_type() const;
};

} // namespace kiln::python
