// Turns a formula, or C++ text, into the source of the codelet that the force kernels call.
#pragma once

#include "energy_function.hpp"
#include "particles/configuration.hpp"

namespace custom_force {

/// So many parameters are constants in the compiled kernel. Any more are read from memory.
constexpr std::size_t specialized_parameter_count = 32;

/// Its `source` defines `energy`, which kernels.hpp declares.
struct potential : energy_function {
  potential_kind kind = potential_kind::pair;
  sycl::ext::kiln::codelet_options options; ///< What `source` is compiled with.
};

/// The result refers to the system's columns. Throws `input_error`.
potential make_potential(potential_kind kind, std::string_view formula, const vocabulary& words,
                         const configuration& system);

/// A potential from C++ that defines one of these, where `p` holds the parameters in their order:
///
///     double pair_energy(double r, const double* p, double& slope);
///     double external_energy(const double* position, const double* p, double* gradient);
potential wrap_source(potential_kind kind, std::string_view text,
                      std::vector<parameter> parameters);

} // namespace custom_force
