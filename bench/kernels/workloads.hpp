// The arguments of each benchmark kernel, shared by the SYCL, CUDA and OpenCL versions.
#pragma once

#include <custom_force/particles/pair_loop.hpp>

#include <cstddef>
#include <cstdint>

#define BENCH_WORKLOAD(type, result_type)                                                          \
  static constexpr const char* name = #type;                                                       \
  using result = result_type

namespace bench {

struct xyz {
  float x, y, z;
};

struct alignas(16) body {
  float x, y, z, weight;
};

// One output for each of `count` items.

struct tiny {
  BENCH_WORKLOAD(tiny, int);
  std::size_t count;
  int value;
};

struct triad {
  BENCH_WORKLOAD(triad, double);
  std::size_t count;
  const double *a, *b;
  double scalar;
};

struct nbody {
  BENCH_WORKLOAD(nbody, xyz);
  std::size_t count;
  const body* bodies;
  float softening;
};

struct pair_forces {
  BENCH_WORKLOAD(pair_forces, custom_force::particle_result);
  std::size_t count;
  custom_force::cell_grid grid;
  const custom_force::binned_particle* particles;
  const int* cell_starts;
  double sigma, epsilon;
};

struct black_scholes {
  struct prices {
    float call, put;
  };
  BENCH_WORKLOAD(black_scholes, prices);
  std::size_t count;
  const float *spot, *strike, *years;
  float rate, volatility;
};

struct structure_factor {
  BENCH_WORKLOAD(structure_factor, double);
  std::size_t count;
  const double* waves;
  const double* atoms;
  int atom_count;
};

struct spmv {
  BENCH_WORKLOAD(spmv, double);
  std::size_t count;
  const int *row_starts, *columns;
  const double *entries, *vector;
};

// The next two, and `convolution`, have `settings` that stay the same for a whole simulation.

struct nearest_centre {
  BENCH_WORKLOAD(nearest_centre, int);
  struct configuration {
    int dimensions, centres;
  };
  std::size_t count;
  const float *points, *centres;
  configuration settings;
};

struct nonbonded {
  BENCH_WORKLOAD(nonbonded, float);
  enum class electrostatics : int { none, cutoff, reaction_field, ewald };
  struct configuration {
    electrostatics method;
    int repulsion_power, attraction_power;
    int is_periodic, is_switched;
    float box, cutoff, switch_start, screening;
  };
  std::size_t count;
  const body* atoms;
  configuration settings;
};

// One output for each point of a grid.

struct grid2 {
  std::size_t height, width;
};

struct heat_2d {
  BENCH_WORKLOAD(heat_2d, float);
  grid2 grid;
  const float* field;
  float rate;
};

struct convolution {
  BENCH_WORKLOAD(convolution, float);
  struct configuration {
    int radius;
  };
  grid2 grid;
  const float* padded_image;
  const float* weights;
  configuration settings;
};

struct mandelbrot {
  BENCH_WORKLOAD(mandelbrot, int);
  grid2 grid;
  float step;
  int most_iterations;
};

struct matmul_naive {
  BENCH_WORKLOAD(matmul_naive, float);
  grid2 grid;
  const float *a, *b;
  std::size_t depth;
};

struct laplace_3d {
  BENCH_WORKLOAD(laplace_3d, double);
  std::size_t depth;
  grid2 grid;
  const double* field;
};

// One sum over `count` items.

struct dot {
  BENCH_WORKLOAD(dot, double);
  std::size_t count;
  const double *a, *b;
};

struct monte_carlo {
  BENCH_WORKLOAD(monte_carlo, unsigned);
  std::size_t count;
  int throws;
};

// Work-groups that cooperate. Sizes are multiples of the group's.

constexpr int tile = 16;
constexpr int group_size = 256;

struct matmul_tiled : matmul_naive {
  BENCH_WORKLOAD(matmul_tiled, float);
};

struct transpose {
  BENCH_WORKLOAD(transpose, float);
  grid2 grid; ///< Of the input.
  const float* matrix;
};

struct nbody_tiled : nbody {
  BENCH_WORKLOAD(nbody_tiled, xyz);
};

/// The sum of each group's inputs, by a tree in local memory.
struct tree_sum {
  BENCH_WORKLOAD(tree_sum, float);
  std::size_t count;
  const float* values;
};

/// The inclusive prefix sums within each group.
struct group_scan {
  BENCH_WORKLOAD(group_scan, int);
  std::size_t count;
  const int* values;
};

struct histogram {
  BENCH_WORKLOAD(histogram, unsigned);
  static constexpr int bins = group_size;
  static constexpr int samples_per_item = 64;
  std::size_t count;
  const std::uint8_t* samples;
};

} // namespace bench
