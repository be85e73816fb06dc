// Moves a problem to a device, and links and launches its kernel.
#include "kernels.hpp"

#include "calculation.hpp"
#include "device.hpp"
#include "text.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

namespace custom_force {

problem::problem(custom_force::potential energy, const configuration& system, double cutoff)
    : potential(std::move(energy)) {
  if (potential.kind == potential_kind::pair) {
    cells = build_cell_list(system, cutoff);
  } else {
    for (const auto& [x, y, z] : system.positions) {
      cells.particles.push_back({x, y, z, 0, static_cast<int>(cells.particles.size())});
    }
  }
  std::vector<int> order(cells.particles.size());
  std::ranges::transform(cells.particles, order.begin(), &binned_particle::index);
  rows = potential.rows(order);
}

std::vector<device_description> list_devices() {
  std::vector<device_description> devices;
  for (const sycl::device& device : sycl::device::get_devices()) {
    devices.push_back({device.get_info<sycl::info::device::name>(), device.has(sycl::aspect::fp64),
                       device.is_gpu()});
  }
  return devices;
}

struct calculation::state {
  state(const problem& task, int device, share part)
      : task(task),
        queue(make_queue(device == default_device ? sycl::device()
                                                  : sycl::device::get_devices().at(device))),
        first(task.cells.particles.size() * part.index / part.count),
        size(task.cells.particles.size() * (part.index + 1) / part.count - first),
        more_parameters(queue, unspecialized(task.potential)), rows(queue, task.rows),
        particles(queue, task.cells.particles), cell_starts(queue, task.cells.cell_starts),
        results(queue, size) {}

  void make_codelet() {
    codelet = ext::codelet::from_source(
        task.potential.source, ext::codelet_options(task.potential.options).name("potential.cpp"));
  }

  /// Calls `use` with the potential's kernel, linked to its codelet.
  template <typename Use>
  void with_kernel(Use use) {
    const linked_potential potential{specialize(task.potential), more_parameters.data(),
                                     rows.data()};
    if (task.potential.kind == potential_kind::pair) {
      use(ext::link(pair_kernel{potential, task.cells.grid, particles.data(), cell_starts.data(),
                                static_cast<int>(first), results.data()},
                    *codelet));
    } else {
      use(ext::link(
          external_kernel{potential, particles.data(), static_cast<int>(first), results.data()},
          *codelet));
    }
    queue.wait_and_throw();
  }

  const problem& task;
  sycl::queue queue;
  std::size_t first;
  std::size_t size;
  device_array<double> more_parameters;
  device_array<double> rows;
  device_array<binned_particle> particles;
  device_array<int> cell_starts;
  device_array<particle_result> results;
  std::optional<ext::codelet> codelet;
};

calculation::calculation(const problem& task, int device, share part)
    : state_(std::make_unique<state>(task, device, part)) {}

calculation::~calculation() = default;

std::string calculation::device_name() const {
  return state_->queue.get_device().get_info<sycl::info::device::name>();
}

bool calculation::compile() {
  const auto compiled_before = ext::statistics().kernels_compiled;
  state_->make_codelet();
  state_->with_kernel([&](const auto& kernel) {
    ext::precompile(state_->queue, sycl::range<1>(state_->size), kernel).wait_and_throw();
  });
  return ext::statistics().kernels_compiled != compiled_before;
}

void calculation::run() {
  if (!state_->codelet) {
    state_->make_codelet();
  }
  state_->with_kernel([&](const auto& kernel) {
    state_->queue.parallel_for(sycl::range<1>(state_->size), kernel);
  });
}

std::vector<particle_result> calculation::results() const {
  std::vector<particle_result> sorted(state_->size);
  if (!sorted.empty()) {
    state_->queue.copy(state_->results.data(), sorted.data(), sorted.size()).wait_and_throw();
  }
  const std::vector<binned_particle>& particles = state_->task.cells.particles;
  std::vector<particle_result> results(particles.size());
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    results[particles[state_->first + i].index] = sorted[i];
  }
  return results;
}

double total_energy(const std::vector<particle_result>& results) {
  long double sum = 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto [x, y, z, share] = results[i];
    if (!std::isfinite(share) || !std::isfinite(x) || !std::isfinite(y) || !std::isfinite(z)) {
      throw input_error(
          (std::isfinite(share) ? "the force on particle " : "the energy of particle ") +
          std::to_string(i + 1) +
          " is not finite: look for overlapping particles, a division by zero, an "
          "overflow, or a function outside its domain");
    }
    sum += share;
  }
  if (!std::isfinite(static_cast<double>(sum))) {
    throw input_error("the total energy is not finite: it overflows double precision");
  }
  return static_cast<double>(sum);
}

} // namespace custom_force
