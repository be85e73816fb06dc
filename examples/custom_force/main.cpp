// Computes the energy and forces of a formula typed on the command line.
#include "report.hpp"

#include <cstdio>
#include <cstdlib>

namespace custom_force {
namespace {

bool run(const options& given) {
  if (given.help || given.show_codelet) {
    print_instead_of_running(given);
    return true;
  }
  const configuration system = load_configuration(given);
  const problem task(load_potential(given, system), system, given.cutoff);
  print_notes(given, system, task.potential);
  if (!given.json) {
    return print_table(given, system, task);
  }
  calculation job(task);
  job.run();
  print_json(job.device_name(), job.results());
  return true;
}

} // namespace
} // namespace custom_force

int main(int argc, char** argv) {
  try {
    const bool succeeded = custom_force::run(custom_force::parse_options({argv + 1, argv + argc}));
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
      std::perror("custom_force: cannot write the results");
      return EXIT_FAILURE;
    }
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "custom_force: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
