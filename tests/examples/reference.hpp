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

using box = std::array<point, 3>;

/// The shortest image of `d`, by trying those near it. An edge of zeros is an open axis.
inline point nearest_image(point d, const box& edges) {
  const auto square = [](point p) { return p[0] * p[0] + p[1] * p[1] + p[2] * p[2]; };
  for (point start{NAN}; start != d;) {
    start = d;
    for (int image = 0; image < 27; ++image) {
      const int a = image % 3 - 1, b = image / 3 % 3 - 1, c = image / 9 - 1;
      point trial{};
      for (int k = 0; k < 3; ++k) {
        trial[k] = start[k] + a * edges[0][k] + b * edges[1][k] + c * edges[2][k];
      }
      d = square(trial) < square(d) ? trial : d;
    }
  }
  return d;
}

/// Sums `energy(r, i, j)` over the pairs with i before j.
template <typename Energy>
forces of_pairs(const std::vector<point>& points, const box& edges, double cutoff, Energy energy) {
  forces result{0, std::vector<point>(points.size())};
  for (std::size_t j = 0; j < points.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      const point d = nearest_image(
          {points[j][0] - points[i][0], points[j][1] - points[i][1], points[j][2] - points[i][2]},
          edges);
      const double r = std::sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
      if (r < cutoff) {
        result.energy += energy(r, i, j);
        const double pull = slope([&](double at) { return energy(at, i, j); }, r) / r;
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
