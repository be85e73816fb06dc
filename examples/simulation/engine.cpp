// Allocates the arrays that the kernels see, and launches the steps.
#include "kernel_text.hpp"

#include "grid.hpp"

#include <custom_force/device.hpp>
#include <custom_force/text.hpp>

#include <cfloat>
#include <list>
#include <numeric>

namespace simulation {
namespace {

using namespace custom_force;

/// With its padding, a slot's number must fit beside an image's in 32 bits.
constexpr std::size_t most_particles = 8'000'000;
constexpr std::size_t particles_per_group = 128;
/// The host looks at the device's progress this often, and at most so many steps are ever redone.
constexpr long long steps_per_check = 200;
/// A list that overflows grows by half as much again as it needs.
constexpr double list_headroom = 1.5;

/// The vectors' first components, then their second, then their third.
std::vector<double> by_component(const std::vector<vector3>& vectors) {
  std::vector<double> values(3 * vectors.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = vectors[i % vectors.size()][i / vectors.size()];
  }
  return values;
}

sycl::nd_range<1> groups_for(std::size_t items, std::size_t group_size = particles_per_group) {
  return {(items + group_size - 1) / group_size * group_size, group_size};
}

} // namespace

struct engine::state {
  state(const model& system, const method& how) : system(system), forces(system, how) {
    if (count > most_particles) {
      throw input_error("there are more than " + std::to_string(most_particles) + " particles");
    }
    const box_axes axes =
        axes_for_cutoff(system.particles.box, system.pair ? system.cutoff : DBL_MIN);
    // One warp of a GPU, or one register of floats with AVX-512.
    const int cluster_size = queue.get_device().is_gpu() ? 32 : 16;
    data = {.particles = static_cast<int>(count), .cutoff = system.cutoff, .skin = how.skin};
    cut_grid(data, axes, system.particles.positions, cluster_size);
    const std::size_t columns = data.axes[0].cells * data.axes[1].cells;
    clusters = count / cluster_size + columns;
    upload_particles();
    upload_bonds(axes);
    allocate_cells(columns, clusters * cluster_size,
                   how.pairs_are_float ? sizeof(float) : sizeof(double));

    const kiln::codelet code = compile_kernels(system, how, forces, axes, cluster_size);
    const auto add = [&](const std::string& name, sycl::nd_range<1> range) {
      launches.emplace_back(code.kernel("simulation::" + name), range);
    };
    add("begin_step", groups_for(count));
    if (system.pair) {
      add("count_cells", groups_for(count));
      add("sum_columns", groups_for(columns));
      add("place_columns", groups_for(1, 1));
      add("gather_cells", groups_for(count));
      add("fill_slots", groups_for(count));
      add("list_neighbours", groups_for(clusters * cluster_size, cluster_size));
      add("sum_pairs", groups_for(clusters * cluster_size, cluster_size));
    }
    add("end_step", groups_for(count));

    // A step of no length gives the first forces.
    run(1);
    status.steps = 0;
    data.time_step = how.time_step;
    step.reset();
  }

  ~state() { queue.wait(); }

  /// Filled with zeros, and freed with the engine.
  template <typename T>
  T* allocate(std::size_t size) {
    std::byte* bytes = arrays.emplace_back(queue, size * sizeof(T)).data();
    queue.memset(bytes, 0, size * sizeof(T)).wait();
    return reinterpret_cast<T*>(bytes);
  }

  template <typename T>
  T* upload(const std::vector<T>& values) {
    return reinterpret_cast<T*>(
        arrays.emplace_back(queue, std::as_bytes(std::span(values))).data());
  }

  void upload_particles() {
    std::vector<double> motion = by_component(system.particles.positions);
    std::ranges::copy(by_component(system.velocities), std::back_inserter(motion));
    motion.resize(motion_size());
    data.positions = upload(motion);
    data.velocities = data.positions + 3 * count;
    data.forces = data.velocities + 3 * count;
    data.energies = data.forces + 3 * count;
    saved_motion = allocate<double>(motion_size());
    data.status = allocate<progress>(1);

    std::vector<double> inverse_masses(count);
    std::ranges::transform(system.masses, inverse_masses.begin(),
                           [](double mass) { return mass > 0 ? 1 / mass : 0; });
    data.inverse_masses = upload(inverse_masses);
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    data.pair_rows = upload(forces.pair.rows(order));
    data.external_rows = upload(forces.external.rows(order));
  }

  void upload_bonds(const box_axes& axes) {
    std::vector<int> starts(count + 1);
    for (const auto [one, other] : system.bonds.ends) {
      ++starts[one + 1];
      ++starts[other + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    data.bond_starts = upload(starts);
    std::vector<int> partners(starts.back());
    std::vector<int> order(starts.back());
    std::vector<double> shifts(3 * order.size());
    const std::vector<vector3>& positions = system.particles.positions;
    for (int bond = 0; const std::array<int, 2>& ends : system.bonds.ends) {
      const vector3 shift = nearest_shift(axes, positions[ends[0]], positions[ends[1]]);
      for (const int side : {0, 1}) {
        const int place = starts[ends[side]]++;
        partners[place] = ends[1 - side];
        order[place] = bond;
        for (int k = 0; k < 3; ++k) {
          shifts[3 * place + k] = side == 0 ? shift[k] : -shift[k];
        }
      }
      ++bond;
    }
    data.bond_partners = upload(partners);
    data.bond_shifts = upload(shifts);
    data.bond_rows = upload(forces.bond.rows(order));
  }

  void allocate_cells(std::size_t columns, std::size_t slots, std::size_t real_size) {
    data.anchors = allocate<double>(3 * count);
    data.offsets = allocate<double>(3 * count);
    data.cell_of = allocate<int>(count);
    // Each particle has a slot of its own even before the first sort.
    std::vector<int> first_slots(count);
    std::iota(first_slots.begin(), first_slots.end(), 0);
    data.slot_of = upload(first_slots);
    data.cell_counts = allocate<int>(columns * data.axes[2].cells);
    data.cell_starts = allocate<int>(columns * (data.axes[2].cells + 1));
    data.column_starts = allocate<int>(columns);
    data.arrivals = allocate<int>(slots);
    data.beads = allocate<std::byte>(slots * 4 * real_size);
    data.bead_forces = allocate<std::byte>(slots * 4 * real_size);
    data.bead_rows = allocate<std::byte>(slots * forces.pair.columns.size() * real_size);
    data.list_lengths = allocate<int>(clusters);
    resize_lists(0);
  }

  void resize_lists(int capacity) {
    step.reset();
    data.list_capacity = capacity;
    data.lists = lists.emplace(queue, clusters * capacity).data();
  }

  /// Positions, velocities, forces and energies are one array.
  std::size_t motion_size() const { return 10 * count; }

  progress try_steps(long long steps) {
    if (!step) {
      step = kiln::record(queue, [&] {
        for (const auto& [kernel, range] : launches) {
          kiln::launch(queue, range, kernel, data);
        }
      });
    }
    queue.copy(&status, data.status, 1);
    for (long long i = 0; i < steps; ++i) {
      step->launch();
    }
    progress reached;
    queue.copy(data.status, &reached, 1);
    queue.wait_and_throw();
    return reached;
  }

  /// Redoes the steps, with longer lists, for as long as one overflows.
  void run(long long steps) {
    queue.copy(data.positions, saved_motion, motion_size());
    progress reached = try_steps(steps);
    for (; reached.longest_list > data.list_capacity; reached = try_steps(steps)) {
      resize_lists(static_cast<int>(list_headroom * reached.longest_list));
      queue.copy(saved_motion, data.positions, motion_size());
      status.lists_are_stale = 1;
    }
    status = reached;
    if (status.first_runaway != 0) {
      throw input_error("in step " + std::to_string(status.steps) + " particle " +
                        std::to_string(status.first_runaway) +
                        (system.pair ? " moved farther than the cutoff" : " moved without bound") +
                        ": look for overlapping particles or a function outside its domain, or "
                        "use a shorter --dt");
    }
  }

  const model& system;
  const std::size_t count = system.particles.positions.size();
  force_functions forces;
  sycl::queue queue = make_queue(sycl::device());
  std::list<device_array<std::byte>> arrays;
  std::optional<device_array<neighbour>> lists;
  double* saved_motion = nullptr;
  std::size_t clusters = 0; ///< The most that there can be.
  view data{};
  progress status{.lists_are_stale = 1};
  std::vector<std::pair<kiln::kernel, sycl::nd_range<1>>> launches;
  std::optional<kiln::graph> step; ///< It holds a copy of `data`.
};

engine::engine(const model& system, const method& how)
    : state_(std::make_unique<state>(system, how)) {}

engine::~engine() = default;

std::string engine::device_name() const {
  return state_->queue.get_device().get_info<sycl::info::device::name>();
}

const std::vector<std::string>& engine::notes() const { return state_->forces.notes; }

void engine::advance(long long steps) {
  for (; steps > 0; steps -= steps_per_check) {
    state_->run(std::min(steps, steps_per_check));
  }
}

snapshot engine::read() const {
  const std::size_t count = state_->count;
  std::vector<double> motion(state_->motion_size());
  state_->queue.copy(state_->data.positions, motion.data(), motion.size()).wait_and_throw();
  snapshot now{.rebuilds = state_->status.rebuilds};
  for (std::size_t i = 0; i < count; ++i) {
    const auto vector_at = [&](std::size_t first) {
      return vector3{motion[first * count + i], motion[(first + 1) * count + i],
                     motion[(first + 2) * count + i]};
    };
    now.positions.push_back(vector_at(0));
    const vector3& velocity = now.velocities.emplace_back(vector_at(3));
    now.forces.push_back(vector_at(6));
    now.potential_energy += motion[9 * count + i];
    now.kinetic_energy += 0.5 * state_->system.masses[i] * dot(velocity, velocity);
    // A force that is not finite has spoilt the velocity too.
    if (!std::isfinite(now.potential_energy + now.kinetic_energy)) {
      throw input_error("after step " + std::to_string(state_->status.steps) +
                        " the energy or the force of particle " + std::to_string(i + 1) +
                        " is not finite: look for overlapping particles, a division by zero, an "
                        "overflow, or a function outside its domain");
    }
  }
  return now;
}

} // namespace simulation
