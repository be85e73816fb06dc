// Tabulated functions, as OpenMM defines them, written as expressions.
#pragma once

#include "expression.hpp"

namespace kiln::formulas {

enum class interpolation : std::uint8_t { nearest, natural_spline, periodic_spline };

struct table_axis {
  std::size_t points;
  double min = 0; ///< Only a spline has a range.
  double max = 0;
};

class table {
public:
  /// The first axis varies fastest in `values`. Throws `errc::invalid`.
  table(interpolation kind, std::vector<table_axis> axes, std::vector<double> values);

  std::size_t dimensions() const { return axes_.size(); }

  /// The function's value at one argument for each axis. The table must outlive their graph.
  term at(std::span<const term> arguments) const;

private:
  void validate() const;
  void fit_splines();
  term nearest_value(std::span<const term> arguments) const;
  term spline_value(std::span<const term> arguments) const;

  interpolation kind_;
  std::vector<table_axis> axes_;
  /// The values, or a spline's coefficients, of which each axis has two more than it has points.
  std::vector<double> data_;
};

} // namespace kiln::formulas
