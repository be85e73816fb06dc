// Checks a box, reduces its edges, and finds the normals of its faces.
#include "box.hpp"

#include "../text.hpp"

#include <algorithm>
#include <cmath>

namespace custom_force {
namespace {

/// Below this volume, for edges of unit length, a box is flat.
constexpr double least_volume = 1e-9;

double length(const vector3& a) { return std::hypot(a[0], a[1], a[2]); }

vector3 unit(const vector3& a) { return {a[0] / length(a), a[1] / length(a), a[2] / length(a)}; }

vector3 cross(const vector3& a, const vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

vector3 plus(const vector3& a, double count, const vector3& b) {
  return {a[0] + count * b[0], a[1] + count * b[1], a[2] + count * b[2]};
}

/// The direction of each edge. An open axis gets one that is perpendicular to the other two.
std::array<vector3, 3> directions_of(const periodic_box& box) {
  std::array<vector3, 3> directions{};
  std::ranges::transform(box, directions.begin(),
                         [](const vector3& edge) { return edge == vector3{} ? edge : unit(edge); });
  for (int axis = 0; axis < 3; ++axis) {
    const vector3& next = directions[(axis + 1) % 3];
    const vector3& last = directions[(axis + 2) % 3];
    if (box[axis] != vector3{}) {
      continue;
    }
    vector3 best = cross(next, last);
    for (int i = 0; i < 3 && (next == vector3{} || last == vector3{}); ++i) {
      vector3 trial{};
      trial[(axis + i) % 3] = 1;
      trial = plus(plus(trial, -dot(trial, next), next), -dot(trial, last), last);
      best = length(trial) > length(best) ? trial : best;
    }
    directions[axis] = unit(best);
  }
  return directions;
}

bool is_flat(const periodic_box& box) {
  const auto [a, b, c] = directions_of(box);
  return !(std::abs(dot(a, cross(b, c))) > least_volume);
}

/// Minkowski's reduction: afterwards no sum of edges is shorter than the shortest edge.
periodic_box reduced(periodic_box box) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (int axis = 0; axis < 3; ++axis) {
      vector3& edge = box[axis];
      const vector3& next = box[(axis + 1) % 3];
      const vector3& last = box[(axis + 2) % 3];
      for (const vector3& step : {next, last, plus(next, 1, last), plus(next, -1, last)}) {
        if (step == vector3{}) {
          continue;
        }
        const vector3 trial = plus(edge, -std::round(dot(edge, unit(step)) / length(step)), step);
        if (length(trial) < (1 - 1e-12) * length(edge)) {
          edge = trial;
          has_changed = true;
        }
      }
    }
  }
  return box;
}

void check_cutoff(const periodic_box& box, double cutoff) {
  const vector3& shortest = *std::ranges::min_element(
      box, {}, [](const vector3& edge) { return edge == vector3{} ? INFINITY : length(edge); });
  const double period = length(shortest);
  if (period > 0 && cutoff > period / 2) {
    std::string direction = "the direction (" + to_text(shortest[0]) + ", " + to_text(shortest[1]) +
                            ", " + to_text(shortest[2]) + ")";
    for (int axis = 0; axis < 3; ++axis) {
      direction = std::abs(shortest[axis]) == period ? std::string(1, "xyz"[axis]) : direction;
    }
    throw input_error("the cutoff, " + to_text(cutoff) + ", is above half the box, which is " +
                      to_text(period) + " long in " + direction + "; use at most " +
                      to_text(period / 2));
  }
}

} // namespace

periodic_box rectangular_box(const vector3& lengths) {
  periodic_box box{};
  for (int axis = 0; axis < 3; ++axis) {
    if (!(lengths[axis] >= 0) || !std::isfinite(lengths[axis])) {
      throw input_error("a box length must be a positive number, not " + to_text(lengths[axis]));
    }
    box[axis][axis] = lengths[axis];
  }
  return box;
}

periodic_box edges_for_distances(const periodic_box& box) {
  if ((box[0][1] == 0 && box[0][2] == 0 && box[1][2] == 0) || is_flat(box)) {
    return box;
  }
  periodic_box edges = reduced(box);
  std::ranges::sort(edges, {}, length);
  return edges;
}

box_axes axes_for_cutoff(const periodic_box& box, double cutoff) {
  if (!(cutoff > 0) || !std::isfinite(cutoff)) {
    throw input_error("the cutoff must be a positive number, not " + to_text(cutoff));
  }
  if (is_flat(box)) {
    throw input_error("the box's edges must be finite, and must not lie in a plane or a line");
  }
  const periodic_box edges = reduced(box);
  check_cutoff(edges, cutoff);
  const std::array<vector3, 3> directions = directions_of(edges);
  box_axes axes;
  for (int axis = 0; axis < 3; ++axis) {
    vector3 normal = unit(cross(directions[(axis + 1) % 3], directions[(axis + 2) % 3]));
    normal = plus({}, dot(normal, directions[axis]) < 0 ? -1 : 1, normal);
    axes[axis] = {edges[axis], normal, dot(normal, edges[axis])};
  }
  return axes;
}

} // namespace custom_force
