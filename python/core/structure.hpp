// A structured dtype of NumPy's, described so that the library checks it as it does a C++ type.
#pragma once

#include <kiln/abi/arguments.hpp>
#include <nanobind/nanobind.h>

#include <vector>

namespace kiln::python {

struct structure {
  struct description : kiln_abi::argument_type {
    std::vector<kiln_abi::scalar_run> scalars;
  };

  /// Needs the GIL. The result lives for ever.
  static const structure& of(nanobind::handle dtype);

  description pointer, value, specialized_value;
};

} // namespace kiln::python
