// Runs molecular dynamics with typed forces, and reports its progress, speed and energy drift.
#include "options.hpp"

#include <custom_force/text.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace simulation {
namespace {

using custom_force::to_text;
using clock = std::chrono::steady_clock;

double seconds_since(clock::time_point start) {
  return std::chrono::duration<double>(clock::now() - start).count();
}

/// The slope of the least-squares line through some points, kept up to date as they come.
class line_fit {
public:
  void add(double x, double y) {
    const double from_mean = x - mean_x_;
    mean_x_ += from_mean / ++count_;
    mean_y_ += (y - mean_y_) / count_;
    xx_ += from_mean * (x - mean_x_);
    xy_ += from_mean * (y - mean_y_);
  }
  double slope() const { return xx_ > 0 ? xy_ / xx_ : 0; }

private:
  double count_ = 0, mean_x_ = 0, mean_y_ = 0, xx_ = 0, xy_ = 0;
};

std::string json_array(const std::vector<vector3>& vectors) {
  std::string text;
  for (const auto& [x, y, z] : vectors) {
    text += (text.empty() ? "[" : ", [") + to_text(x) + ", " + to_text(y) + ", " + to_text(z) + "]";
  }
  return "[" + text + "]";
}

void print_json(const snapshot& last, double steps_per_second, double drift) {
  std::printf("{\"steps_per_second\": %s, \"drift\": %s, \"potential\": %s, \"kinetic\": %s, "
              "\"positions\": %s, \"velocities\": %s, \"forces\": %s}\n",
              to_text(steps_per_second).c_str(), to_text(drift).c_str(),
              to_text(last.potential_energy).c_str(), to_text(last.kinetic_energy).c_str(),
              json_array(last.positions).c_str(), json_array(last.velocities).c_str(),
              json_array(last.forces).c_str());
}

void run(const custom_force::command_line& given) {
  const auto [steps, steps_per_report] = choose_schedule(given);
  const model system = load_model(given);
  const method how = choose_method(given, system);
  const auto launched = clock::now();
  engine dynamics(system, how);
  snapshot now = dynamics.read();
  for (const std::string& note : dynamics.notes()) {
    std::fprintf(stderr, "simulate: note: %s\n", note.c_str());
  }

  std::FILE* log = given.has("--json") ? stderr : stdout;
  const std::size_t count = system.masses.size();
  std::fprintf(log, "%zu particles and %zu bonds on %s, in %s precision; ready in %.2f s\n\n",
               count, system.bonds.ends.size(), dynamics.device_name().c_str(),
               how.pairs_are_float ? "mixed" : "double", seconds_since(launched));
  std::fprintf(log, "%10s %5s %16s %16s %16s %10s\n", "step", "done", "potential", "kinetic",
               "total", "steps/s");
  line_fit energy;
  long long done = 0;
  double speed = 0;
  for (const auto start = clock::now();;) {
    const double total = now.potential_energy + now.kinetic_energy;
    energy.add(done * how.time_step, total / count);
    std::fprintf(log, "%10lld %4.0f%% %16.9g %16.9g %16.9g %10.1f\n", done,
                 steps > 0 ? 100.0 * done / steps : 100, now.potential_energy, now.kinetic_energy,
                 total, speed);
    std::fflush(log);
    if (done == steps) {
      break;
    }
    const long long more = std::min(steps_per_report, steps - done);
    dynamics.advance(more);
    now = dynamics.read();
    done += more;
    speed = done / seconds_since(start);
  }
  std::fprintf(log, "\n%.1f steps per second; the neighbour lists were built %lld times\n", speed,
               now.rebuilds);
  std::fprintf(log, "energy drift: %.3g for each particle in unit time\n", energy.slope());
  if (given.has("--json")) {
    print_json(now, speed, energy.slope());
  }
}

} // namespace
} // namespace simulation

int main(int argc, char** argv) {
  try {
    const auto given = simulation::parse_options({argv + 1, argv + argc});
    if (given.has("--help")) {
      std::fputs(simulation::usage, stdout);
    } else {
      simulation::run(given);
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
      std::perror("simulate: cannot write the results");
      return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "simulate: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
