// Formulas in the syntax of OpenMM's custom forces, which become codelets with their derivatives.
#pragma once

#include <sycl/ext/kiln.hpp>

#include <array>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace sycl::ext::kiln {

/// A function of one to three arguments, given by its values on a grid. The first argument varies
/// fastest in the values. Immutable and cheap to copy. Bad data throws errc::invalid.
class KILN_API tabulated_function {
public:
  /// Evenly spaced points, the first at `min` and the last at `max`.
  struct axis {
    std::size_t points;
    double min;
    double max;
  };

  /// A natural cubic spline that is 0 outside its range, or a periodic one.
  static tabulated_function continuous(std::vector<double> values, const std::vector<axis>& axes,
                                       bool periodic = false);
  static tabulated_function continuous(std::vector<double> values, double min, double max,
                                       bool periodic = false);

  /// The value at the nearest indices, which count from 0. No sizes mean one argument.
  static tabulated_function discrete(std::vector<double> values,
                                     const std::vector<std::size_t>& sizes = {});

private:
  friend class formula_options;
  struct state;

  explicit tabulated_function(std::shared_ptr<const state> held) : state_(std::move(held)) {}

  std::shared_ptr<const state> state_;
};

class KILN_API formula_options {
public:
  /// Lets the formula call `table` by `name`.
  formula_options& function(const std::string& name, const tabulated_function& table);

  /// The edges of the box that `periodicdistance` uses. An edge of zeros leaves its axis open.
  formula_options& box(const std::array<double, 3>& a, const std::array<double, 3>& b,
                       const std::array<double, 3>& c);
  /// A box that changes. Each component, edge by edge, is the name of an input or a number.
  formula_options& variable_box(const std::array<std::string, 9>& components);

  /// The caller gives this input's square, and gets the derivative by the square. Even powers of a
  /// distance then take no root.
  formula_options& squared(const std::string& input);
  /// A hint that all work-items give this input one value, so that a division by it is a product.
  formula_options& uniform(const std::string& input);

private:
  friend class formula;
  struct state;

  state& own_state();

  std::shared_ptr<state> state_;
};

/// Immutable, cheap to copy and safe to share between threads.
class KILN_API formula {
public:
  /// Throws sycl::exception with errc::build, and names the column.
  explicit formula(std::string_view text, const formula_options& options = {});

  /// The names that need a value, in the order of the text.
  const std::vector<std::string>& names() const;

  /// Defines `T name(const T* inputs, T* derivatives)`, which returns the formula's value and
  /// stores its derivative by each input that `derivatives` lists. A name of the formula that is
  /// not among `inputs` throws errc::build, with its column.
  template <typename T = double>
  kiln::codelet codelet(const std::string& name, const std::vector<std::string>& inputs,
                        const std::vector<std::string>& derivatives = {}) const {
    codelet_options options;
    const std::string text = source<T>(name, inputs, derivatives, options.name("formula.cpp"));
    return kiln::codelet::from_source(text, options);
  }

  /// The same function as C++, to be part of a larger text.
  template <typename T = double>
  std::string source(const std::string& name, const std::vector<std::string>& inputs,
                     const std::vector<std::string>& derivatives = {}) const {
    return make_source(is_float<T>(), name, inputs, derivatives, nullptr);
  }

  /// Gives the tables to the options that will compile the text, which then need not hold them.
  template <typename T = double>
  std::string source(const std::string& name, const std::vector<std::string>& inputs,
                     const std::vector<std::string>& derivatives, codelet_options& options) const {
    return make_source(is_float<T>(), name, inputs, derivatives, &options);
  }

  /// The value, and a derivative, on the host and in double. Both parse the text again.
  double evaluate(const std::map<std::string, double>& inputs) const;
  double derivative(const std::string& by, const std::map<std::string, double>& inputs) const;

  /// Whether a formula can refer to `text`: letters of any script, digits and underscores.
  static bool is_name(std::string_view text);

private:
  struct state;

  template <typename T>
  static constexpr bool is_float() {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                  "a formula computes in float or in double");
    return std::is_same_v<T, float>;
  }

  std::string make_source(bool is_float, const std::string& name,
                          const std::vector<std::string>& inputs,
                          const std::vector<std::string>& derivatives,
                          codelet_options* options) const;

  std::shared_ptr<const state> state_;
};

} // namespace sycl::ext::kiln
