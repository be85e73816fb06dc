// custom_force with the particles divided among MPI ranks. It takes the same options, and prints
// the same JSON: mpirun -n 4 custom_force_mpi FILE --pair FORMULA --cutoff R
#include <custom_force/report.hpp>

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace custom_force {
namespace {

/// Thrown on every rank once one of them has printed an error.
struct job_failed {};

share place_in(MPI_Comm ranks) {
  share place;
  MPI_Comm_rank(ranks, &place.index);
  MPI_Comm_size(ranks, &place.count);
  return place;
}

/// Runs `work` and waits for all ranks. If it throws on any, the lowest prints why and all stop.
template <typename Work>
void together(Work work) {
  const share world = place_in(MPI_COMM_WORLD);
  std::string message;
  int first_failed = world.count;
  try {
    work();
  } catch (const std::exception& error) {
    message = error.what();
    first_failed = world.index;
  }
  MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (first_failed == world.index) {
    std::fprintf(stderr, "custom_force_mpi: rank %d: %s\n", world.index, message.c_str());
  }
  if (first_failed < world.count) {
    throw job_failed{};
  }
}

int rank_on_this_machine() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  const int rank = place_in(machine).index;
  MPI_Comm_free(&machine);
  return rank;
}

/// A machine's ranks take its GPUs in turn. Without one they share the default device.
int choose_device(int local_rank) {
  std::vector<int> gpus;
  for (int index = 0; const device_description& device : list_devices()) {
    if (device.is_gpu && device.has_double_precision) {
      gpus.push_back(index);
    }
    ++index;
  }
  return gpus.empty() ? default_device : gpus[local_rank % gpus.size()];
}

/// Each particle is zero on all ranks but one, so the sum is exact.
void combine(std::vector<particle_result>& results) {
  constexpr std::size_t particles_per_message = 1 << 20;
  constexpr int doubles_per_particle = sizeof(particle_result) / sizeof(double);
  for (std::size_t first = 0; first < results.size(); first += particles_per_message) {
    const auto count = static_cast<int>(std::min(particles_per_message, results.size() - first));
    MPI_Allreduce(MPI_IN_PLACE, &results[first], doubles_per_particle * count, MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
  }
}

void run(std::span<const char* const> arguments) {
  const share world = place_in(MPI_COMM_WORLD);
  const bool is_root = world.index == 0;
  // Not the rank that prints the results: when one rank writes to both streams, Open MPI 5's
  // mpirun can move part of a long line from its stdout to stderr.
  const bool prints_notes = world.index == world.count - 1;
  const int local_rank = rank_on_this_machine();
  options given;
  together([&] { given = parse_options(arguments); });
  if (given.help || given.show_codelet) {
    together([&] { is_root ? print_instead_of_running(given) : void(); });
    return;
  }

  std::optional<problem> task;
  std::optional<calculation> job;
  together([&] {
    const configuration system = load_configuration(given);
    task.emplace(load_potential(given, system), system, given.cutoff);
    job.emplace(*task, choose_device(local_rank), world);
    if (prints_notes) {
      print_notes(given, system, task->potential);
    }
  });

  // One rank compiles, then one on each machine in case they share no cache folder. The rest find
  // the kernel in the cache.
  const int turn = is_root ? 0 : (local_rank == 0 ? 1 : 2);
  int compilers = 0;
  for (int now = 0; now < 3; ++now) {
    together([&] { compilers += now == turn && job->compile() ? 1 : 0; });
  }
  MPI_Allreduce(MPI_IN_PLACE, &compilers, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (prints_notes) {
    std::fprintf(stderr, "custom_force_mpi: %d of %d ranks compiled\n", compilers, world.count);
  }

  std::vector<particle_result> results;
  together([&] {
    job->run();
    results = job->results();
  });
  combine(results);
  together([&] {
    if (is_root) {
      print_json(job->device_name(), results);
    }
  });
}

} // namespace
} // namespace custom_force

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = EXIT_SUCCESS;
  try {
    custom_force::run({argv + 1, argv + argc});
  } catch (const custom_force::job_failed&) {
    status = EXIT_FAILURE;
  }
  MPI_Finalize();
  return status;
}
