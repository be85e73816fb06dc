// Prints results as JSON, or as a table that compares the devices.
#include "report.hpp"

#include "text.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

namespace custom_force {
namespace {

template <typename Work>
double seconds_for(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::string json_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') {
      result += '\\';
    }
    result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return result + '"';
}

/// Lennard-Jones in reduced units over all pairs, sharing no code with the device's path.
particle_result lennard_jones_on_host(const configuration& system, double cutoff, std::size_t i) {
  particle_result sum{};
  for (std::size_t j = 0; j < system.positions.size(); ++j) {
    vector3 d{};
    for (int axis = 0; axis < 3; ++axis) {
      d[axis] = system.positions[i][axis] - system.positions[j][axis];
      if (std::abs(d[axis]) > system.box[axis][axis] / 2) {
        d[axis] -= std::copysign(system.box[axis][axis], d[axis]);
      }
    }
    const double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    if (j != i && r2 < cutoff * cutoff) {
      const double s6 = 1 / (r2 * r2 * r2);
      const double force = 24 * s6 * (2 * s6 - 1) / r2;
      sum = {sum.x + force * d[0], sum.y + force * d[1], sum.z + force * d[2],
             sum.energy + 2 * s6 * (s6 - 1)};
    }
  }
  return sum;
}

/// The host's results for particles spread over the system.
class host_check {
public:
  host_check(const configuration& system, double cutoff) {
    for (std::size_t i = 0; i < system.positions.size(); i += stride) {
      expected_.push_back(lennard_jones_on_host(system, cutoff, i));
    }
  }

  bool agrees(const std::vector<particle_result>& results) const {
    const auto close = [](double a, double b) {
      return std::abs(a - b) <= 1e-9 * (1 + std::abs(b));
    };
    for (std::size_t i = 0; i < expected_.size(); ++i) {
      const particle_result& got = results[i * stride];
      const auto [x, y, z, energy] = expected_[i];
      if (!close(got.x, x) || !close(got.y, y) || !close(got.z, z) || !close(got.energy, energy)) {
        return false;
      }
    }
    return true;
  }

private:
  static constexpr std::size_t stride = 61;
  std::vector<particle_result> expected_;
};

double rms_force(const std::vector<particle_result>& results) {
  long double sum = 0;
  for (const particle_result& result : results) {
    const long double length = std::hypot(result.x, result.y, result.z);
    sum += length * length;
  }
  return static_cast<double>(std::sqrt(sum / results.size()));
}

struct measurement {
  std::vector<particle_result> results;
  bool ran_compiler = false;
  double compile_seconds = 0;
  double cached_seconds = 0;
  double run_seconds = INFINITY;
};

measurement measure(const problem& task, int device) {
  constexpr int most_runs = 5;
  calculation job(task, device);
  measurement result;
  result.compile_seconds = seconds_for([&] { result.ran_compiler = job.compile(); });
  result.cached_seconds = seconds_for([&] { job.compile(); });
  for (int run = 0; run < most_runs && (run < 2 || result.run_seconds < 0.2); ++run) {
    result.run_seconds = std::min(result.run_seconds, seconds_for([&] { job.run(); }));
  }
  result.results = job.results();
  return result;
}

} // namespace

void print_json(const std::string& device, const std::vector<particle_result>& results) {
  const double energy = total_energy(results);
  std::string text = "{\"device\": " + json_string(device) + ", \"energy\": " + to_text(energy) +
                     ", \"forces\": [";
  for (const char* separator = "["; const particle_result& force : results) {
    // Adding zero turns -0 into 0.
    text += separator + to_text(force.x + 0.0) + ", " + to_text(force.y + 0.0) + ", " +
            to_text(force.z + 0.0) + "]";
    separator = ", [";
  }
  std::printf("%s]}\n", text.c_str());
}

bool print_table(const options& given, const configuration& system, const problem& task) {
  const std::vector<device_description> devices = list_devices();
  if (std::ranges::none_of(devices, &device_description::has_double_precision)) {
    throw input_error("no device with double precision is available");
  }
  const bool is_pair = given.kind == potential_kind::pair;
  const std::size_t particles = system.positions.size();
  const std::uint64_t work = is_pair ? count_pairs(task.cells) : particles;
  std::optional<host_check> check;
  if (given.is_demonstration) {
    check.emplace(system, given.cutoff);
  }
  int width = 6;
  for (const device_description& device : devices) {
    width = std::max(width, static_cast<int>(device.name.size()));
  }

  std::printf("%s on %zu particles", in_quotes(given.formula).c_str(), particles);
  if (is_pair) {
    std::printf(", %s pairs within %g", std::to_string(work).c_str(), given.cutoff);
  }
  std::printf("\n\n%-*s  %17s  %11s  %11s  %9s  %11s%s\n", width, "device", "energy", "rms force",
              "compile", "cached", is_pair ? "pairs/s" : "particles/s", check ? "  check" : "");
  bool all_succeeded = true;
  bool used_disk = false;
  for (int index = 0; const device_description& device : devices) {
    const int current = index++;
    if (!device.has_double_precision) {
      std::printf("%-*s  skipped: no double precision\n", width, device.name.c_str());
      continue;
    }
    std::fflush(stdout);
    try {
      const measurement row = measure(task, current);
      const bool agrees = !check || check->agrees(row.results);
      std::printf("%-*s  %17.10g  %11.6g  %7.1f ms%c  %6.2f ms  %11.3g%s\n", width,
                  device.name.c_str(), total_energy(row.results), rms_force(row.results),
                  1e3 * row.compile_seconds, row.ran_compiler ? ' ' : '*', 1e3 * row.cached_seconds,
                  static_cast<double>(work) / row.run_seconds,
                  !check ? "" : (agrees ? "  ok" : "  WRONG"));
      used_disk = used_disk || !row.ran_compiler;
      all_succeeded = all_succeeded && agrees;
    } catch (const input_error&) {
      throw;
    } catch (const std::exception& error) {
      std::fprintf(stderr, "custom_force: %s: %s\n", device.name.c_str(), error.what());
      all_succeeded = false;
    }
  }
  if (used_disk) {
    std::puts("\n* loaded from the disk cache, which `kiln cache` shows and clears");
  }
  return all_succeeded;
}

void print_instead_of_running(const options& given) {
  const std::string text =
      given.help ? usage : load_potential(given, load_configuration(given)).source;
  std::fputs(text.c_str(), stdout);
}

void print_notes(const options& given, const configuration& system, const potential& energy) {
  for (const std::string& note : energy.notes) {
    std::fprintf(stderr, "custom_force: note: %s\n", note.c_str());
  }
  if (given.kind == potential_kind::pair && !given.box && system.box == periodic_box{}) {
    std::fputs("custom_force: note: the file gives no periodic box, so its particles are an "
               "isolated cluster; --box L makes them periodic\n",
               stderr);
  }
}

} // namespace custom_force
