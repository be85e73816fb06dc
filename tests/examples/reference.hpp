// Pair energies and forces over all pairs, sharing no code with custom_force.
#pragma once

#include <array>
#include <cmath>
#include <random>
#include <vector>

namespace reference {

using point = std::array<double, 3>;

struct forces {
  double energy = 0;
  std::vector<point> on;
};

inline std::vector<point> random_points(int count, double low, double high) {
  std::mt19937 engine(count);
  std::vector<point> points(count);
  for (point& p : points) {
    for (double& coordinate : p) {
      coordinate = low + (high - low) * 0x1p-32 * static_cast<double>(engine());
    }
  }
  return points;
}

/// A five-point difference, good to about 1e-11 for smooth functions.
template <typename Function>
double slope(Function f, double x) {
  constexpr double h = 1e-4;
  return (8 * (f(x + h) - f(x - h)) - (f(x + 2 * h) - f(x - 2 * h))) / (12 * h);
}

/// A box length of 0 is an open axis.
template <typename Energy>
forces of_pairs(const std::vector<point>& points, point box, double cutoff, Energy energy) {
  forces result{0, std::vector<point>(points.size())};
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      point d{};
      for (int k = 0; k < 3; ++k) {
        d[k] = points[j][k] - points[i][k];
        d[k] = box[k] > 0 ? std::remainder(d[k], box[k]) : d[k];
      }
      const double r = std::sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
      if (r < cutoff) {
        result.energy += energy(r);
        const double pull = slope(energy, r) / r;
        for (int k = 0; k < 3; ++k) {
          result.on[i][k] += pull * d[k];
          result.on[j][k] -= pull * d[k];
        }
      }
    }
  }
  return result;
}

} // namespace reference
