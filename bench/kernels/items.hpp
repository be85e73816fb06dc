// What one work-item computes. SYCL, CUDA and the host's check all compile this same text, each
// with its own `bench::math`, which must be declared first.
#pragma once

#include "workloads.hpp"

#ifdef __CUDACC__
#define BENCH_ITEM static __device__ inline
#else
#define BENCH_ITEM [[maybe_unused]] static inline
#endif

namespace bench {

using std::size_t;

BENCH_ITEM int item(const tiny& w, size_t) { return w.value; }

BENCH_ITEM double item(const triad& w, size_t i) { return w.a[i] + w.scalar * w.b[i]; }

BENCH_ITEM void attract(xyz& sum, const body& self, const body& other, float softening) {
  const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
  const float inverse = math::rsqrt(dx * dx + dy * dy + dz * dz + softening);
  const float scale = other.weight * inverse * inverse * inverse;
  sum.x += scale * dx;
  sum.y += scale * dy;
  sum.z += scale * dz;
}

BENCH_ITEM xyz item(const nbody& w, size_t i) {
  const body self = w.bodies[i];
  xyz sum{};
  for (size_t j = 0; j < w.count; ++j) {
    attract(sum, self, w.bodies[j], w.softening);
  }
  return sum;
}

/// Lennard-Jones as one writes it by hand: one division and no square root.
struct lennard_jones {
  double sigma2, epsilon4;

  constexpr double operator()(double r2, double& slope) const {
    const double inverse = 1 / r2;
    const double s2 = sigma2 * inverse;
    const double s6 = s2 * s2 * s2;
    const double scaled = epsilon4 * s6;
    slope = scaled * (3 - 6 * s6) * inverse;
    return scaled * (s6 - 1);
  }
};

BENCH_ITEM custom_force::particle_result item(const pair_forces& w, size_t i) {
  return custom_force::sum_pairs(static_cast<int>(i), w.grid, w.particles, w.cell_starts,
                                 lennard_jones{w.sigma * w.sigma, 4 * w.epsilon});
}

BENCH_ITEM float normal_distribution(float x) { return 0.5F + 0.5F * math::erf(x * 0.70710678F); }

BENCH_ITEM black_scholes::prices item(const black_scholes& w, size_t i) {
  const float spot = w.spot[i], strike = w.strike[i], years = w.years[i];
  const float spread = w.volatility * math::sqrt(years);
  const float d1 = (math::log(spot / strike) + w.rate * years) / spread + 0.5F * spread;
  const float discounted = strike * math::exp(-w.rate * years);
  const float call = spot * normal_distribution(d1) - discounted * normal_distribution(d1 - spread);
  return {call, call - spot + discounted};
}

BENCH_ITEM double item(const structure_factor& w, size_t i) {
  const double kx = w.waves[3 * i], ky = w.waves[3 * i + 1], kz = w.waves[3 * i + 2];
  double real = 0, imaginary = 0;
  for (int j = 0; j < w.atom_count; ++j) {
    const double phase = kx * w.atoms[3 * j] + ky * w.atoms[3 * j + 1] + kz * w.atoms[3 * j + 2];
    real += math::cos(phase);
    imaginary += math::sin(phase);
  }
  return real * real + imaginary * imaginary;
}

BENCH_ITEM double item(const spmv& w, size_t row) {
  double sum = 0;
  for (int k = w.row_starts[row]; k < w.row_starts[row + 1]; ++k) {
    sum += w.entries[k] * w.vector[w.columns[k]];
  }
  return sum;
}

BENCH_ITEM int item(const nearest_centre& w, size_t i) {
  const int dimensions = w.settings.dimensions;
  int nearest = 0;
  float least = 1e30F;
  for (int centre = 0; centre < w.settings.centres; ++centre) {
    float distance = 0;
    for (int d = 0; d < dimensions; ++d) {
      const float difference = w.points[d * w.count + i] - w.centres[centre * dimensions + d];
      distance += difference * difference;
    }
    if (distance < least) {
      least = distance;
      nearest = centre;
    }
  }
  return nearest;
}

BENCH_ITEM float power(float base, int exponent) {
  float product = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    product *= exponent % 2 != 0 ? base : 1;
  }
  return product;
}

BENCH_ITEM float pair_energy(const nonbonded::configuration& s, float r2, float charges) {
  using enum nonbonded::electrostatics;
  const float inverse = math::rsqrt(r2 + 1); // A soft core: the atoms are placed at random.
  const float r = r2 * inverse;
  float energy = power(inverse, s.repulsion_power) - power(inverse, s.attraction_power);
  if (s.is_switched && r > s.switch_start) {
    const float t = (r - s.switch_start) / (s.cutoff - s.switch_start);
    energy *= 1 + t * t * t * (-10 + t * (15 - 6 * t));
  }
  if (s.method == cutoff) {
    energy += charges * inverse;
  } else if (s.method == reaction_field) {
    energy +=
        charges * (inverse + r2 * (0.5F / (s.cutoff * s.cutoff * s.cutoff)) - 1.5F / s.cutoff);
  } else if (s.method == ewald) {
    energy += charges * inverse * math::erfc(s.screening * r);
  }
  return energy;
}

BENCH_ITEM float item(const nonbonded& w, size_t i) {
  const nonbonded::configuration& s = w.settings;
  const body self = w.atoms[i];
  float energy = 0;
  for (size_t j = 0; j < w.count; ++j) {
    const body other = w.atoms[j];
    float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
    if (s.is_periodic) {
      dx -= s.box * math::rint(dx * (1 / s.box));
      dy -= s.box * math::rint(dy * (1 / s.box));
      dz -= s.box * math::rint(dz * (1 / s.box));
    }
    const float r2 = dx * dx + dy * dy + dz * dz;
    if (r2 < s.cutoff * s.cutoff && j != i) {
      energy += pair_energy(s, r2, self.weight * other.weight);
    }
  }
  return energy;
}

BENCH_ITEM float item(const heat_2d& w, size_t y, size_t x) {
  const size_t width = w.grid.width, at = y * width + x;
  const float centre = w.field[at];
  if (x == 0 || y == 0 || x == width - 1 || y == w.grid.height - 1) {
    return centre;
  }
  return centre + w.rate * (w.field[at - 1] + w.field[at + 1] + w.field[at - width] +
                            w.field[at + width] - 4 * centre);
}

BENCH_ITEM float item(const convolution& w, size_t y, size_t x) {
  const int taps = 2 * w.settings.radius + 1;
  const size_t pitch = w.grid.width + taps - 1;
  float sum = 0;
  for (int dy = 0; dy < taps; ++dy) {
    for (int dx = 0; dx < taps; ++dx) {
      sum += w.weights[dy * taps + dx] * w.padded_image[(y + dy) * pitch + x + dx];
    }
  }
  return sum;
}

BENCH_ITEM int item(const mandelbrot& w, size_t y, size_t x) {
  const float cx = -2 + w.step * static_cast<int>(x), cy = -1.25F + w.step * static_cast<int>(y);
  float real = 0, imaginary = 0;
  int iteration = 0;
  for (; iteration < w.most_iterations && real * real + imaginary * imaginary < 4; ++iteration) {
    const float next = real * real - imaginary * imaginary + cx;
    imaginary = 2 * real * imaginary + cy;
    real = next;
  }
  return iteration;
}

BENCH_ITEM float item(const matmul_naive& w, size_t row, size_t column) {
  float sum = 0;
  for (size_t k = 0; k < w.depth; ++k) {
    sum += w.a[row * w.depth + k] * w.b[k * w.grid.width + column];
  }
  return sum;
}

BENCH_ITEM double item(const laplace_3d& w, size_t z, size_t y, size_t x) {
  const size_t row = w.grid.width + 2, plane = row * (w.grid.height + 2);
  const size_t at = (z + 1) * plane + (y + 1) * row + x + 1;
  return w.field[at - 1] + w.field[at + 1] + w.field[at - row] + w.field[at + row] +
         w.field[at - plane] + w.field[at + plane] - 6 * w.field[at];
}

BENCH_ITEM double item(const dot& w, size_t i) { return w.a[i] * w.b[i]; }

/// How many of this item's random points fall in a quarter circle.
BENCH_ITEM unsigned item(const monte_carlo& w, size_t i) {
  std::uint32_t state = static_cast<std::uint32_t>(i) * 2654435761U + 1;
  unsigned hits = 0;
  for (int n = 0; n < w.throws; ++n) {
    state = state * 747796405U + 2891336453U;
    const std::uint32_t mixed = ((state >> ((state >> 28) + 4)) ^ state) * 277803737U;
    const std::uint32_t x = mixed >> 17, y = (mixed ^ (mixed >> 22)) & 0x7fff;
    hits += x * x + y * y < (1U << 30) ? 1 : 0;
  }
  return hits;
}

} // namespace bench
