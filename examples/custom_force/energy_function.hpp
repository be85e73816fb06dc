// A formula as C++, with each of its names bound to a coordinate, a parameter or a column.
#pragma once

#include "particles/box.hpp"
#include "vocabulary.hpp"

#include <sycl/ext/kiln/codelet.hpp>

#include <span>

namespace custom_force {

enum class potential_kind : std::uint8_t {
  pair,     ///< In r, and a column of each particle as q1 and q2. The one coordinate is r squared.
  external, ///< In x, y and z, which are the coordinates, and the particle's columns.
  bond      ///< As a pair, but with the bond's own columns.
};

struct energy_request {
  potential_kind kind;
  std::string_view formula;
  const vocabulary& words;
  std::span<const column> columns;
  periodic_box box{}; ///< For periodicdistance.
  std::string name = "formula";
  bool is_float = false;
};

struct energy_function {
  /// `first` and `second` are a column's value for each of a pair; other kinds have only `first`.
  enum class origin : std::uint8_t { coordinate, parameter, first, second };

  struct input {
    origin from;
    std::size_t index; ///< Among the coordinates, `parameters` or `columns`.
  };

  /// Defines `T name(const T* inputs, T* gradient)`. Names and parameters' values do not change it.
  std::string source;
  std::vector<input> inputs;
  std::vector<parameter> parameters; ///< Those that it uses.
  std::vector<const column*> columns;
  std::vector<std::string> notes; ///< On input that may not mean what its author intended.

  /// The used columns' values, a row at a time, for the rows that `order` lists.
  std::vector<double> rows(std::span<const int> order) const;
};

/// The result refers to the request's columns, and its tables go to `options`, which must compile
/// it. Throws `input_error`.
energy_function make_energy_function(const energy_request& request,
                                     sycl::ext::kiln::codelet_options& options);

/// A note for each of `given` that is not in `used`.
std::vector<std::string> note_unused(std::span<const parameter> given,
                                     std::span<const parameter> used);

} // namespace custom_force
