// The type of an array's elements, between NumPy's, DLPack's and Kiln's descriptions.
#pragma once

#include <kiln/abi/arguments.hpp>
#include <nanobind/ndarray.h>

#include <optional>

namespace kiln::python {

struct element {
  char kind; ///< As NumPy has it: b, i, u, f, c, or V for a structure.
  std::size_t bytes;

  /// From a format of the buffer protocol. Nothing for objects, text or another byte order.
  static std::optional<element> of(const char* format, std::size_t bytes);
  static element of(nanobind::dlpack::dtype type);

  std::optional<nanobind::dlpack::dtype> to_dlpack() const;
  /// Needs the GIL. The result lives for ever.
  const kiln_abi::argument_type& pointer_type() const;
};

} // namespace kiln::python
