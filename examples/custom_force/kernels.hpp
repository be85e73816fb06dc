// The two force kernels. They are compiled with the program, and know nothing of any formula.
#pragma once

#include <sycl/ext/kiln.hpp>

#include "particles/pair_loop.hpp"
#include "potential.hpp"

#include <algorithm>
#include <array>

/// The program never defines this. Each launch links a codelet that does. `first` and `second` are
/// the particles' places in `rows`, which holds their own parameters.
SYCL_EXTERNAL double energy(const double* coordinates, const double* parameters,
                            const double* more_parameters, const double* rows, std::size_t first,
                            std::size_t second, double* gradient);

namespace custom_force {

namespace ext = sycl::ext::kiln;

using specialized_parameters = ext::specialized<std::array<double, specialized_parameter_count>>;

/// The parameters that do not fit in `specialized_parameters`.
inline std::vector<double> unspecialized(const potential& formula) {
  std::vector<double> values;
  for (std::size_t i = specialized_parameter_count; i < formula.parameters.size(); ++i) {
    values.push_back(formula.parameters[i].value);
  }
  return values;
}

inline specialized_parameters specialize(const potential& formula) {
  std::array<double, specialized_parameter_count> values{};
  for (std::size_t i = 0; i < std::min(values.size(), formula.parameters.size()); ++i) {
    values[i] = formula.parameters[i].value;
  }
  return specialized_parameters{values};
}

struct linked_potential {
  specialized_parameters parameters;
  const double* more_parameters; ///< In device memory, as `rows` is.
  const double* rows;

  double operator()(const double* coordinates, int first, int second, double* gradient) const {
    return energy(coordinates, parameters->data(), more_parameters, rows, first, second, gradient);
  }
};

struct pair_kernel {
  linked_potential potential;
  cell_grid grid;
  const binned_particle* particles;
  const int* cell_starts;
  int first;
  particle_result* results;

  void operator()(sycl::id<1> item) const {
    const int i = first + static_cast<int>(item[0]);
    results[item] =
        sum_pairs(i, grid, particles, cell_starts, [&](double r2, double& slope, int j) {
          // Both ends of a pair must agree on which is particle 1, or an asymmetric formula's
          // forces would not be the gradient of its energy.
          const bool is_first = particles[i].index < particles[j].index;
          return potential(&r2, is_first ? i : j, is_first ? j : i, &slope);
        });
  }
};

struct external_kernel {
  linked_potential potential;
  const binned_particle* particles;
  int first;
  particle_result* results;

  void operator()(sycl::id<1> item) const {
    const int i = first + static_cast<int>(item[0]);
    const double position[] = {particles[i].x, particles[i].y, particles[i].z};
    double gradient[3];
    const double value = potential(position, i, i, gradient);
    results[item] = {-gradient[0], -gradient[1], -gradient[2], value};
  }
};

} // namespace custom_force
