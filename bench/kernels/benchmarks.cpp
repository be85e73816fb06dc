// Each benchmark's sizes, inputs and expected results.
#include "../harness/harness.hpp"

#include <custom_force/particles/cell_list.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bench::math {
using std::cos, std::erf, std::erfc, std::exp, std::log, std::rint, std::sin, std::sqrt;
static float rsqrt(float x) { return 1 / std::sqrt(x); }
} // namespace bench::math

#include "items.hpp"

namespace bench {
namespace {

size_t sized(size_t on_cpu, size_t on_gpu) { return device::is_gpu() ? on_gpu : on_cpu; }

work bytes(size_t amount) { return {static_cast<double>(amount), "bytes"}; }
work flop32(size_t amount) { return {static_cast<double>(amount), "flop32"}; }

constexpr tolerance exact{};
constexpr tolerance single{1e-4};
constexpr tolerance full{1e-10};

constexpr auto each_item = [](const auto& w, size_t i) { return item(w, i); };
constexpr auto each_point = [](const auto& w, size_t i) {
  return item(w, i / w.grid.width, i % w.grid.width);
};
constexpr auto sum_of_items = [](const auto& w, size_t) {
  decltype(item(w, 0)) sum = 0;
  for (size_t i = 0; i < w.count; ++i) {
    sum += item(w, i);
  }
  return sum;
};

std::vector<body> random_bodies(size_t count, double side, double least_weight) {
  const auto places = random_values<float>(3 * count, 0, side, 1);
  const auto weights = random_values<float>(count, least_weight, 1, 2);
  std::vector<body> bodies(count);
  for (size_t i = 0; i < count; ++i) {
    bodies[i] = {places[3 * i], places[3 * i + 1], places[3 * i + 2], weights[i]};
  }
  return bodies;
}

template <bool WaitForEach>
void run_launch(const char* name) {
  run<int>({name, 1, {}, exact, WaitForEach}, [](auto&) { return tiny{1, 42}; }, each_item);
}

void run_triad(const char* name) {
  const size_t n = sized(1 << 23, 1 << 26);
  const auto a = random_values<double>(n, -1, 1, 1), b = random_values<double>(n, -1, 1, 2);
  run<double>(
      {name, n, bytes(24 * n), full},
      [&](auto& place) { return triad{n, place(a), place(b), 0.4}; }, each_item);
}

void run_dot(const char* name) {
  const size_t n = sized(1 << 23, 1 << 26);
  const auto a = random_values<double>(n, 0, 1, 1), b = random_values<double>(n, 0, 1, 2);
  run<double>(
      {name, 1, bytes(16 * n), full}, [&](auto& place) { return dot{n, place(a), place(b)}; },
      sum_of_items);
}

void run_monte_carlo(const char* name) {
  run<unsigned>(
      {name, 1, {}, exact}, [](auto&) { return monte_carlo{sized(1 << 17, 1 << 21), 100}; },
      sum_of_items);
}

void run_heat_2d(const char* name) {
  const grid2 grid{sized(3000, 6000), sized(4000, 8000)};
  const size_t n = grid.height * grid.width;
  const auto field = random_values<float>(n, 0, 1, 1);
  run<float>(
      {name, n, bytes(8 * n), single},
      [&](auto& place) { return heat_2d{grid, place(field), 0.2F}; }, each_point);
}

void run_laplace_3d(const char* name) {
  const size_t side = sized(200, 320), n = side * side * side;
  const auto field = random_values<double>((side + 2) * (side + 2) * (side + 2), 0, 1, 1);
  run<double>(
      {name, n, bytes(16 * n), full},
      [&](auto& place) { return laplace_3d{side, {side, side}, place(field)}; },
      [&](const laplace_3d& w, size_t i) {
        return item(w, i / side / side, i / side % side, i % side);
      });
}

void run_convolution(const char* name) {
  constexpr int radius = 2, taps = 2 * radius + 1;
  const grid2 grid{sized(1080, 4320), sized(1920, 7680)};
  const size_t n = grid.height * grid.width;
  const auto image = random_values<float>((grid.height + taps) * (grid.width + taps), 0, 1, 1);
  const auto weights = random_values<float>(taps * taps, 0, 1, 2);
  run<float>(
      {name, n, flop32(2 * taps * taps * n), single},
      [&](auto& place) { return convolution{grid, place(image), place(weights), {radius}}; },
      each_point);
}

template <typename Workload>
void run_nbody(const char* name) {
  constexpr size_t flop_per_pair = 20;
  const size_t n = sized(4096, 65536);
  const auto bodies = random_bodies(n, 20, 0);
  run<float>(
      {name, n, flop32(flop_per_pair * n * n), {1e-3}},
      [&](auto& place) { return Workload{nbody{n, place(bodies), 0.01F}}; }, each_item);
}

void run_pair_forces(const char* name) {
  const custom_force::cell_list list = custom_force::build_cell_list(
      custom_force::generate_lattice(static_cast<int>(sized(16, 50))), 2.5);
  const size_t n = list.particles.size();
  run<double>(
      {name, n, {}, full},
      [&](auto& place) {
        return pair_forces{n, list.grid, place(list.particles), place(list.cell_starts), 1.05, 0.8};
      },
      each_item);
}

void run_nonbonded(const char* name) {
  const size_t n = sized(2048, 65536);
  const auto atoms = random_bodies(n, 10, -1);
  const nonbonded::configuration settings{.method = nonbonded::electrostatics::reaction_field,
                                          .repulsion_power = 12,
                                          .attraction_power = 6,
                                          .is_periodic = 1,
                                          .is_switched = 0,
                                          .box = 10,
                                          .cutoff = 4.5F};
  run<float>(
      {name, n, {}, {2e-3}}, [&](auto& place) { return nonbonded{n, place(atoms), settings}; },
      each_item);
}

void run_nearest_centre(const char* name) {
  constexpr int dimensions = 4, centres = 32;
  const size_t n = sized(1 << 19, 1 << 23);
  const auto points = random_values<float>(dimensions * n, 0, 1, 1);
  const auto means = random_values<float>(dimensions * centres, 0, 1, 2);
  run<int>(
      {name, n, flop32(3 * dimensions * centres * n), {0, 0.002}},
      [&](auto& place) {
        return nearest_centre{n, place(points), place(means), {dimensions, centres}};
      },
      each_item);
}

void run_black_scholes(const char* name) {
  const size_t n = sized(1 << 20, 1 << 24);
  const auto spot = random_values<float>(n, 5, 30, 1), strike = random_values<float>(n, 1, 100, 2),
             years = random_values<float>(n, 0.25, 10, 3);
  run<float>(
      {name, n, bytes(20 * n), single},
      [&](auto& place) {
        return black_scholes{n, place(spot), place(strike), place(years), 0.02F, 0.3F};
      },
      each_item);
}

void run_structure_factor(const char* name) {
  constexpr int atom_count = 500;
  const size_t n = sized(2048, 1 << 18);
  const auto waves = random_values<double>(3 * n, -4, 4, 1);
  const auto atoms = random_values<double>(3 * atom_count, 0, 10, 2);
  run<double>(
      {name, n, {}, full},
      [&](auto& place) { return structure_factor{n, place(waves), place(atoms), atom_count}; },
      each_item);
}

void run_mandelbrot(const char* name) {
  const size_t side = sized(768, 4096);
  run<int>(
      {name, side * side, {}, {0, 0.02}},
      [&](auto&) { return mandelbrot{{side, side}, 2.5F / static_cast<float>(side), 256}; },
      each_point);
}

template <typename Workload>
void run_matmul(const char* name) {
  const size_t n = sized(400, 2048);
  const auto a = random_values<float>(n * n, 0, 1, 1), b = random_values<float>(n * n, 0, 1, 2);
  run<float>(
      {name, n * n, flop32(2 * n * n * n), single},
      [&](auto& place) { return Workload{matmul_naive{{n, n}, place(a), place(b), n}}; },
      each_point);
}

void run_transpose(const char* name) {
  const grid2 grid{sized(2000, 6000), sized(3200, 8000)};
  const size_t n = grid.height * grid.width;
  const auto matrix = random_values<float>(n, 0, 1, 1);
  run<float>(
      {name, n, bytes(8 * n), exact}, [&](auto& place) { return transpose{grid, place(matrix)}; },
      [&](const transpose& w, size_t i) {
        return w.matrix[i % grid.height * grid.width + i / grid.height];
      });
}

void run_tree_sum(const char* name) {
  const size_t n = sized(1 << 22, 1 << 25);
  const auto values = random_values<float>(n, 0, 1, 1);
  run<float>(
      {name, n / group_size, bytes(4 * n), single},
      [&](auto& place) { return tree_sum{n, place(values)}; },
      [](const tree_sum& w, size_t group) {
        return std::reduce(w.values + group * group_size, w.values + (group + 1) * group_size);
      });
}

void run_group_scan(const char* name) {
  const size_t n = sized(1 << 22, 1 << 25);
  const auto values = random_values<int>(n, 0, 1000, 1);
  run<int>(
      {name, n, bytes(8 * n), exact}, [&](auto& place) { return group_scan{n, place(values)}; },
      [](const group_scan& w, size_t i) {
        return std::reduce(w.values + i - i % group_size, w.values + i + 1);
      });
}

void run_histogram(const char* name) {
  const size_t n = sized(1 << 22, 1 << 26);
  const auto samples = random_values<std::uint8_t>(n, 0, histogram::bins, 1);
  std::vector<unsigned> counts(histogram::bins);
  for (const std::uint8_t sample : samples) {
    ++counts[sample];
  }
  run<unsigned>(
      {name, histogram::bins, bytes(n), exact},
      [&](auto& place) { return histogram{n, place(samples)}; },
      [&](const histogram&, size_t bin) { return counts[bin]; });
}

/// Rows of 4 to 27 entries, scattered over a band, as in an unstructured mesh.
void run_spmv(const char* name) {
  constexpr int band = 4096;
  const size_t n = sized(1 << 18, 1 << 21);
  const auto lengths = random_values<int>(n, 4, 28, 1);
  std::vector<int> starts(n + 1);
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
  const size_t entry_count = starts.back();
  auto columns = random_values<int>(entry_count, 0, band, 2);
  for (size_t row = 0; row < n; ++row) {
    std::for_each(columns.begin() + starts[row], columns.begin() + starts[row + 1],
                  [&](int& column) { column += static_cast<int>(row); });
  }
  const auto entries = random_values<double>(entry_count, -1, 1, 3);
  const auto vector = random_values<double>(n + band, -1, 1, 4);
  run<double>(
      {name, n, bytes(12 * entry_count + 20 * n), full},
      [&](auto& place) {
        return spmv{n, place(starts), place(columns), place(entries), place(vector)};
      },
      each_item);
}

template <typename Workload>
benchmark of(void (*run)(const char*), const char* name = Workload::name) {
  return {name, Workload::name, run};
}

} // namespace

std::vector<benchmark> benchmarks() {
  return {of<triad>(run_triad),
          of<dot>(run_dot),
          of<heat_2d>(run_heat_2d),
          of<laplace_3d>(run_laplace_3d),
          of<convolution>(run_convolution),
          of<nbody>(run_nbody<nbody>),
          of<pair_forces>(run_pair_forces),
          of<nonbonded>(run_nonbonded),
          of<nearest_centre>(run_nearest_centre),
          of<black_scholes>(run_black_scholes),
          of<structure_factor>(run_structure_factor),
          of<mandelbrot>(run_mandelbrot),
          of<monte_carlo>(run_monte_carlo),
          of<spmv>(run_spmv),
          of<matmul_naive>(run_matmul<matmul_naive>),
          of<matmul_tiled>(run_matmul<matmul_tiled>),
          of<nbody_tiled>(run_nbody<nbody_tiled>),
          of<transpose>(run_transpose),
          of<tree_sum>(run_tree_sum),
          of<group_scan>(run_group_scan),
          of<histogram>(run_histogram),
          of<tiny>(run_launch<true>, "launch_waited"),
          of<tiny>(run_launch<false>, "launch_streamed")};
}

} // namespace bench
