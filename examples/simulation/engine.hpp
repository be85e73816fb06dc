// Keeps a model on a device, and advances it in time.
#pragma once

#include "model.hpp"

#include <memory>

namespace simulation {

struct method {
  double time_step;
  double skin; ///< At most the cutoff.
  bool pairs_are_float;
};

struct snapshot {
  std::vector<vector3> positions, velocities, forces;
  double potential_energy = 0;
  double kinetic_energy = 0;
  long long rebuilds = 0; ///< Of the neighbour lists.
};

/// Bad input throws `input_error`, and a failure of the device `sycl::exception`.
class engine {
public:
  /// Compiles the kernels and computes the first forces. `system` must outlive the engine.
  engine(const model& system, const method& how);
  ~engine();

  std::string device_name() const;
  const std::vector<std::string>& notes() const;

  /// Returns when the steps are done. Throws if the particles fly apart.
  void advance(long long steps);
  snapshot read() const;

private:
  struct state;
  std::unique_ptr<state> state_;
};

} // namespace simulation
