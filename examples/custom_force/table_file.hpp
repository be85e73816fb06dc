// A tabulated function, read from rows that each give a point and the value there.
#pragma once

#include "rows.hpp"

#include <cstdint>

namespace custom_force {

enum class table_kind : std::uint8_t { spline, periodic, discrete };

struct table {
  struct axis {
    std::size_t points;
    double min, max;
  };

  std::string name;
  table_kind kind;
  std::vector<axis> axes;
  std::vector<double> values; ///< The first axis varies fastest.
};

/// The rows, in any order, must fill an evenly spaced grid. Throws `input_error`.
table make_table(std::string name, table_kind kind, const number_rows& file);

} // namespace custom_force
