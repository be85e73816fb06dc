// Reduces an offset by the box's edges, last edge first. For the triangular boxes that OpenMM
// takes, the constants fold to its very steps; any other box gives what it would if turned so.
#include "periodic_distance.hpp"

#include "base/error.hpp"

#include <algorithm>

namespace kiln::formulas {
namespace {

/// An edge that rises less than this part of its length above the earlier ones lies in their plane.
constexpr double least_rise = 1e-9;

term dot(const term_vector& a, const term_vector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

term length(const term_vector& a) { return apply(operation::length, dot(a, a)); }

term_vector without(const term_vector& a, term count, const term_vector& b) {
  return {a[0] - count * b[0], a[1] - count * b[1], a[2] - count * b[2]};
}

struct periodic_axis {
  term_vector edge;
  term_vector normal; ///< Of unit length, and perpendicular to the earlier edges.
  term height;
};

} // namespace

term periodic_distance(term_vector offset, const std::array<term_vector, 3>& edges) {
  std::vector<periodic_axis> axes;
  for (const term_vector& edge : edges) {
    if (std::ranges::all_of(edge, [](term part) { return part.is(0); })) {
      continue;
    }
    term_vector rise = edge;
    for (const periodic_axis& earlier : axes) {
      rise = without(rise, dot(rise, earlier.normal), earlier.normal);
    }
    const term height = length(rise);
    if (height.constant() &&
        *height.constant() <= least_rise * length(edge).constant().value_or(0)) {
      fail(errc::invalid,
           "the box of periodicdistance is flat: its edges lie in a plane or a line");
    }
    axes.push_back({edge, {rise[0] / height, rise[1] / height, rise[2] / height}, height});
  }
  for (std::size_t i = axes.size(); i-- > 0;) {
    const auto& [edge, normal, height] = axes[i];
    offset = without(offset, apply(operation::floor, dot(offset, normal) / height + 0.5), edge);
  }
  return length(offset);
}

} // namespace kiln::formulas
