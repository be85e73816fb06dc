// Finds the grid that a table's rows lie on.
#include "table_file.hpp"

#include "text.hpp"

#include <algorithm>
#include <cmath>

namespace custom_force {
namespace {

/// How far from its place on the grid, in steps, rounding may have put a printed coordinate.
constexpr double coordinate_tolerance = 0.01;

table::axis find_axis(const number_rows& file, std::size_t column, table_kind kind) {
  std::vector<double> places;
  places.reserve(file.rows.size());
  for (const std::vector<double>& row : file.rows) {
    places.push_back(row[column]);
  }
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  const table::axis axis{places.size(), places.front(), places.back()};
  if (kind == table_kind::discrete && (axis.min != 0 || axis.max != axis.points - 1.0)) {
    throw input_error(file.file_name + ": a discrete table's indices are 0, 1, 2 and so on, but " +
                      "column " + std::to_string(column + 1) + " has " +
                      std::to_string(axis.points) + " from " + to_text(axis.min) + " to " +
                      to_text(axis.max));
  }
  return axis;
}

} // namespace

table make_table(std::string name, table_kind kind, const number_rows& file) {
  const std::size_t columns = file.rows.front().size();
  if (columns < 2 || columns > 4) {
    file.fail(0, "a table's row holds one to three arguments and then the value, not " +
                     std::to_string(columns) + (columns == 1 ? " number" : " numbers"));
  }
  table result{std::move(name), kind};
  double size = 1;
  for (std::size_t column = 0; column + 1 < columns; ++column) {
    size *= result.axes.emplace_back(find_axis(file, column, kind)).points;
  }
  if (size > file.rows.size()) {
    throw input_error(file.file_name + ": the first " + std::to_string(columns - 1) +
                      " columns span a grid of " + to_text(size) + " points, but there are only " +
                      std::to_string(file.rows.size()) + " rows; the last column is the value");
  }
  result.values.assign(static_cast<std::size_t>(size), NAN);
  for (std::size_t row = 0; row < file.rows.size(); ++row) {
    std::size_t index = 0;
    for (std::size_t column = columns - 1; column-- > 0;) {
      const auto [points, min, max] = result.axes[column];
      const double x = file.rows[row][column];
      const double place = points == 1 ? 0 : (x - min) / (max - min) * (points - 1.0);
      if (!(std::abs(place - std::round(place)) <= coordinate_tolerance)) {
        file.fail(row, "a table's points must be evenly spaced, but " + to_text(x) +
                           " is not one of " + std::to_string(points) + " such points from " +
                           to_text(min) + " to " + to_text(max));
      }
      index = index * points + std::lround(place);
    }
    if (!std::isnan(result.values[index])) {
      file.fail(row, "the table already has a value at this point");
    }
    result.values[index] = file.rows[row].back();
  }
  return result;
}

} // namespace custom_force
