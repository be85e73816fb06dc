// Turns an energy formula into the source of the codelet that the force kernels call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace custom_force {

enum class potential_kind : std::uint8_t {
  pair,    ///< A formula in r. The codelet's one coordinate is r squared.
  external ///< A formula in x, y and z, which are the codelet's coordinates.
};

struct parameter {
  std::string name;
  double value;
};

/// So many parameters are constants in the compiled kernel. Any more are read from memory.
constexpr std::size_t specialized_parameter_count = 32;

struct potential {
  potential_kind kind = potential_kind::pair;
  /// C++ that defines `double energy(const double* coordinates, const double* parameters,
  /// const double* more_parameters, double* gradient)`. It does not depend on parameters' values.
  std::string source;
  /// The values of the parameters that the formula uses, in the order that `source` expects.
  std::vector<double> parameters;
  std::vector<std::string> unused_parameters;
};

/// Throws `input_error`.
potential make_potential(potential_kind kind, std::string_view formula,
                         const std::vector<parameter>& parameters);

/// A potential from C++ that defines one of these, where `p` holds the parameters in their order:
///
///     double pair_energy(double r, const double* p, double& slope);
///     double external_energy(const double* position, const double* p, double* gradient);
potential wrap_source(potential_kind kind, std::string_view text, std::vector<double> parameters);

} // namespace custom_force
