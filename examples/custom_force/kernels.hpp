// The two force kernels. They are compiled with the program, and know nothing of any formula.
#pragma once

#include "formula/potential.hpp"
#include "particles/pair_loop.hpp"

#include <sycl/ext/kiln.hpp>
#include <sycl/sycl.hpp>

#include <algorithm>
#include <array>
#include <span>

/// The program never defines this. Each launch links a codelet that does.
SYCL_EXTERNAL double energy(const double* coordinates, const double* parameters,
                            const double* more_parameters, double* gradient);

namespace custom_force {

namespace ext = sycl::ext::kiln;

using specialized_parameters = ext::specialized<std::array<double, specialized_parameter_count>>;

/// The parameters that do not fit in `specialized_parameters`.
inline std::span<const double> unspecialized(const potential& formula) {
  return std::span(formula.parameters)
      .subspan(std::min(formula.parameters.size(), specialized_parameter_count));
}

inline specialized_parameters specialize(const potential& formula) {
  std::array<double, specialized_parameter_count> values{};
  std::copy_n(formula.parameters.begin(), formula.parameters.size() - unspecialized(formula).size(),
              values.begin());
  return specialized_parameters{values};
}

struct linked_potential {
  specialized_parameters parameters;
  const double* more_parameters; ///< In device memory.

  double operator()(const double* coordinates, double* gradient) const {
    return energy(coordinates, parameters->data(), more_parameters, gradient);
  }
};

struct pair_kernel {
  linked_potential potential;
  cell_grid grid;
  const binned_particle* particles;
  const int* cell_starts;
  int first;
  particle_result* results;

  void operator()(sycl::id<1> i) const {
    results[i] = sum_pairs(first + static_cast<int>(i[0]), grid, particles, cell_starts,
                           [&](double r2, double& slope) { return potential(&r2, &slope); });
  }
};

struct external_kernel {
  linked_potential potential;
  const binned_particle* particles;
  particle_result* results;

  void operator()(sycl::id<1> i) const {
    const double position[] = {particles[i].x, particles[i].y, particles[i].z};
    double gradient[3];
    const double value = potential(position, gradient);
    results[i] = {-gradient[0], -gradient[1], -gradient[2], value};
  }
};

} // namespace custom_force
