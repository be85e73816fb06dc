// Fits and evaluates tables. A spline is held as a sum of uniform cubic B-splines, which takes one
// coefficient for each point in any number of dimensions, and is the curve that OpenMM fits.
#include "table.hpp"

#include "base/error.hpp"
#include "spelling.hpp"

#include <algorithm>
#include <numbers>

namespace kiln::formulas {
namespace {

/// Indices are computed in the formula's own type, so with a spline's margins they must stay below
/// 2^24, where float stops counting.
constexpr std::size_t most_values = 1 << 21;

/// Solves (c[i-1] + 4 c[i] + c[i+1]) / 6 = line[i] around a circle, in place. The matrix factors
/// into a forward and a backward filter, each of which forgets its start within `run_up` steps.
void solve_cyclic(std::vector<double>& line) {
  constexpr double pole = std::numbers::sqrt3 - 2;
  constexpr std::size_t run_up = 64;
  for (const double gain : {1.0, -6 * pole}) {
    double last = 0;
    for (std::size_t back = run_up; back > 0; --back) {
      last = gain * line[(line.size() - back % line.size()) % line.size()] + pole * last;
    }
    for (double& value : line) {
      value = last = gain * value + pole * last;
    }
    std::ranges::reverse(line);
  }
}

/// The coefficients of the spline through `values`, from one before the first to one past the last.
std::vector<double> fit_line(const std::vector<double>& values, bool is_periodic) {
  const std::size_t steps = values.size() - 1;
  // Without its chord, and reflected through its ends, a natural spline is a periodic one.
  const auto chord = [&](double i) {
    return is_periodic ? 0 : std::lerp(values.front(), values.back(), i / steps);
  };
  std::vector<double> cycle(is_periodic ? steps : 2 * steps);
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    const std::size_t mirror = 2 * steps - i;
    cycle[i] = i <= steps ? values[i] - chord(i) : chord(mirror) - values[mirror];
  }
  solve_cyclic(cycle);
  std::vector<double> coefficients(values.size() + 2);
  for (std::size_t i = 0; i < coefficients.size(); ++i) {
    coefficients[i] = cycle[(i + cycle.size() - 1) % cycle.size()] + chord(i - 1.0);
  }
  return coefficients;
}

/// The piece of a spline that four coefficients span, at `t` between 0 and 1.
term cubic(std::span<const term> c, term t) {
  const term before = c[1] - c[0];
  const term across = c[2] - c[1];
  const term bend = across - before;
  const term twist = (c[3] - c[2]) - across - bend;
  constexpr double sixth = 1.0 / 6;
  return c[1] + sixth * bend +
         t * (0.5 * (before + across) + t * (0.5 * bend + t * (sixth * twist)));
}

term index_below(term place, std::size_t last) {
  return apply(operation::index, place, place.owner->constant(static_cast<double>(last)));
}

} // namespace

table::table(interpolation kind, std::vector<table_axis> axes, std::vector<double> values)
    : kind_(kind), axes_(std::move(axes)), data_(std::move(values)) {
  validate();
  if (kind_ != interpolation::nearest) {
    fit_splines();
  }
}

void table::validate() const {
  const auto refuse = [](const auto&... parts) {
    fail(errc::invalid, "a tabulated function ", parts...);
  };
  if (axes_.empty() || axes_.size() > 3) {
    refuse("has one, two or three axes, not ", axes_.size());
  }
  if (data_.size() > most_values) {
    refuse("has at most ", most_values, " values, not ", data_.size());
  }
  const bool is_spline = kind_ != interpolation::nearest;
  const std::size_t fewest = kind_ == interpolation::periodic_spline ? 3 : is_spline ? 2 : 1;
  double size = 1;
  for (const auto& [points, min, max] : axes_) {
    if (points < fewest) {
      refuse("of this kind needs ", fewest, " or more points on each axis, not ", points);
    }
    if (is_spline && !(min < max && std::isnormal(points / (max - min)))) {
      refuse("needs a finite range with min below max, not ", to_text(min), " to ", to_text(max));
    }
    size *= points;
  }
  if (size != data_.size()) {
    refuse("with these axes has ", to_text(size), " values, not ", data_.size());
  }
  double largest = 0;
  for (std::size_t i = 0; i < data_.size(); ++i) {
    if (!std::isfinite(data_[i])) {
      refuse("needs finite values, but that at index ", i, " is ", to_text(data_[i]));
    }
    largest = std::max(largest, std::abs(data_[i]));
  }
  // Room for the rounding in, say, sin(2 pi).
  const double tolerance = 1e-15 + 1e-12 * largest;
  std::size_t stride = 1;
  for (const table_axis& axis : axes_) {
    for (std::size_t i = 0; kind_ == interpolation::periodic_spline && i < data_.size(); ++i) {
      const std::size_t end = i + stride * (axis.points - 1);
      if (i / stride % axis.points == 0 && std::abs(data_[i] - data_[end]) > tolerance) {
        refuse("that is periodic must end on each axis as it starts, but it starts with ",
               to_text(data_[i]), " and ends with ", to_text(data_[end]));
      }
    }
    stride *= axis.points;
  }
}

void table::fit_splines() {
  // Each round fits the lines along the fastest axis, and makes that axis the slowest.
  for (const table_axis& axis : axes_) {
    const std::size_t lines = data_.size() / axis.points;
    std::vector<double> fitted(lines * (axis.points + 2));
    for (std::size_t line = 0; line < lines; ++line) {
      const double* first = &data_[line * axis.points];
      const std::vector<double> coefficients =
          fit_line({first, first + axis.points}, kind_ == interpolation::periodic_spline);
      for (std::size_t i = 0; i < coefficients.size(); ++i) {
        fitted[i * lines + line] = coefficients[i];
      }
    }
    data_ = std::move(fitted);
  }
  if (!std::ranges::all_of(data_, [](double value) { return std::isfinite(value); })) {
    fail(errc::invalid, "a tabulated function's values are so large that its spline overflows");
  }
}

term table::at(std::span<const term> arguments) const {
  return kind_ == interpolation::nearest ? nearest_value(arguments) : spline_value(arguments);
}

term table::nearest_value(std::span<const term> arguments) const {
  graph& nodes = *arguments[0].owner;
  term index = nodes.constant(0);
  for (std::size_t i = axes_.size(); i-- > 0;) {
    index = index * axes_[i].points + index_below(arguments[i] + 0.5, axes_[i].points - 1);
  }
  term value = apply(operation::look_up, nodes.table(data_), index, nodes.constant(0));
  for (const term argument : arguments) {
    value = apply(operation::nan_or, argument, value);
  }
  return value;
}

term table::spline_value(std::span<const term> arguments) const {
  graph& nodes = *arguments[0].owner;
  const term zero = nodes.constant(0);
  term outside = zero;
  term corner = zero;
  std::vector<term> fractions;
  std::vector<double> offsets{0};
  double stride = 1;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const auto [points, min, max] = axes_[i];
    const term x = arguments[i];
    term place = (x - min) * ((points - 1.0) / (max - min));
    if (kind_ == interpolation::periodic_spline) {
      const term turns = (x - min) * (1 / (max - min));
      place = (turns - apply(operation::floor, turns)) * (points - 1.0);
    } else {
      outside = outside + apply(operation::less, x, nodes.constant(min)) +
                apply(operation::less, nodes.constant(max), x);
    }
    const term piece = index_below(place, points - 2);
    fractions.push_back(place - piece);
    corner = corner + piece * stride;
    for (std::size_t k = 0, count = 3 * offsets.size(); k < count; ++k) {
      offsets.push_back(offsets[k] + stride);
    }
    stride *= points + 2.0;
  }

  std::vector<term> values;
  values.reserve(offsets.size());
  for (const double offset : offsets) {
    values.push_back(apply(operation::look_up, nodes.table(data_), corner, nodes.constant(offset)));
  }
  for (const term fraction : fractions) {
    for (std::size_t k = 0; 4 * k < values.size(); ++k) {
      values[k] = cubic(std::span(values).subspan(4 * k, 4), fraction);
    }
    values.resize(values.size() / 4);
  }
  return apply(operation::select, outside, zero, values[0]);
}

} // namespace kiln::formulas
