// Kernels that Python calls, and graphs of such calls.
#pragma once

#include <nanobind/nanobind.h>

namespace kiln::python {

void bind_launches(nanobind::module_& module);

} // namespace kiln::python
