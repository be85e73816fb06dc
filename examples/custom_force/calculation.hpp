// Computes energy and forces on a device, with fixed kernels that call a potential's codelet.
#pragma once

#include "particles/cell_list.hpp"
#include "potential.hpp"

#include <memory>

namespace custom_force {

/// One of `count` nearly equal parts of the particles.
struct share {
  int index = 0;
  int count = 1;
};

/// What to compute, prepared on the host once for any number of devices.
struct problem {
  /// `cutoff` is ignored for an external potential. Throws `input_error`.
  problem(custom_force::potential energy, const configuration& system, double cutoff);

  custom_force::potential potential;
  /// For an external potential only the particles, in the file's order.
  cell_list cells;
  std::vector<double> rows; ///< The particles' own parameters, in the same order.
};

/// An index into `sycl::device::get_devices()`, or the default selector's choice.
constexpr int default_device = -1;

struct device_description {
  std::string name;
  bool has_double_precision;
  bool is_gpu;
};

std::vector<device_description> list_devices();

/// A problem in one device's memory. Failures arrive as `sycl::exception`.
class calculation {
public:
  /// `task` must outlive the calculation.
  explicit calculation(const problem& task, int device = default_device, share part = {});
  ~calculation();

  std::string device_name() const;

  /// Builds the codelet and the kernel, which `run` would otherwise do. Returns whether the JIT
  /// had to run, as opposed to finding the kernel in a cache.
  bool compile();

  /// Launches the kernel and waits for it.
  void run();

  /// The last run's results in the file's order; zero for particles outside this share.
  std::vector<particle_result> results() const;

private:
  struct state;
  std::unique_ptr<state> state_;
};

/// The sum of the particles' energies. Throws `input_error` if it or any force is not finite.
double total_energy(const std::vector<particle_result>& results);

} // namespace custom_force
