// Makes the kernels for one model, from the text in kernels/ and the model's formulas.
#pragma once

#include <sycl/ext/kiln.hpp>

#include "engine.hpp"

namespace simulation {

namespace kiln = sycl::ext::kiln;

/// A force that the model lacks is the formula 0.
struct force_functions {
  /// The functions refer to the model's columns. Throws `input_error`.
  force_functions(const model& system, const method& how);

  kiln::codelet_options tables;
  custom_force::energy_function pair, bond, external;
  std::vector<std::string> notes;
};

kiln::codelet compile_kernels(const model& system, const method& how, const force_functions& forces,
                              const custom_force::box_axes& axes, int cluster_size);

} // namespace simulation
