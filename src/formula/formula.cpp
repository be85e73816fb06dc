// The public classes of <sycl/ext/kiln/formula.hpp>.
#include <sycl/ext/kiln/formula.hpp>

#include "base/error.hpp"
#include "definition.hpp"
#include "parser.hpp"
#include "spelling.hpp"

#include <algorithm>

namespace formulas = kiln::formulas;

namespace sycl::ext::kiln {

struct tabulated_function::state : formulas::table {
  using table::table;
};

struct formula_options::state : formulas::environment {};

struct formula::state : formulas::definition {
  using definition::definition;
};

tabulated_function tabulated_function::continuous(std::vector<double> values,
                                                  const std::vector<axis>& axes, bool periodic) {
  std::vector<formulas::table_axis> grid;
  grid.reserve(axes.size());
  for (const auto& [points, min, max] : axes) {
    grid.push_back({points, min, max});
  }
  using enum formulas::interpolation;
  return tabulated_function(std::make_shared<state>(periodic ? periodic_spline : natural_spline,
                                                    std::move(grid), std::move(values)));
}

tabulated_function tabulated_function::continuous(std::vector<double> values, double min,
                                                  double max, bool periodic) {
  const std::vector<axis> axes{{values.size(), min, max}};
  return continuous(std::move(values), axes, periodic);
}

tabulated_function tabulated_function::discrete(std::vector<double> values,
                                                const std::vector<std::size_t>& sizes) {
  std::vector<formulas::table_axis> grid;
  for (const std::size_t points : sizes.empty() ? std::vector{values.size()} : sizes) {
    grid.push_back({points});
  }
  return tabulated_function(std::make_shared<state>(formulas::interpolation::nearest,
                                                    std::move(grid), std::move(values)));
}

formula_options::state& formula_options::own_state() {
  if (state_.use_count() != 1) {
    state_ = state_ ? std::make_shared<state>(*state_) : std::make_shared<state>();
  }
  return *state_;
}

formula_options& formula_options::function(const std::string& name,
                                           const tabulated_function& table) {
  own_state().add_table(name, table.state_);
  return *this;
}

formula_options& formula_options::box(const std::array<double, 3>& a,
                                      const std::array<double, 3>& b,
                                      const std::array<double, 3>& c) {
  std::array<std::string, 9> components;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const double value = std::array{a, b, c}[i / 3][i % 3];
    components[i] = formulas::to_text(value);
    if (!std::isfinite(value)) {
      ::kiln::fail(errc::invalid, "a component of the box must be finite, not ", components[i]);
    }
  }
  return variable_box(components);
}

formula_options& formula_options::variable_box(const std::array<std::string, 9>& components) {
  own_state().set_box(components);
  return *this;
}

formula_options& formula_options::squared(const std::string& input) {
  own_state().squared.insert(input);
  return *this;
}

formula_options& formula_options::uniform(const std::string& input) {
  own_state().uniform.insert(input);
  return *this;
}

formula::formula(std::string_view text, const formula_options& options)
    : state_(std::make_shared<state>(text, options.state_ ? *options.state_
                                                          : formula_options::state{})) {}

const std::vector<std::string>& formula::names() const { return state_->names(); }

std::string formula::make_source(bool is_float, const std::string& name,
                                 const std::vector<std::string>& inputs,
                                 const std::vector<std::string>& derivatives,
                                 codelet_options* options) const {
  formulas::check_function_name(name);
  formulas::graph nodes;
  formulas::function_plan plan = state_->plan(nodes, inputs, derivatives);
  plan.name = name;
  plan.is_float = is_float;
  if (options != nullptr) {
    plan.supply_table = [&](const std::string& array, std::span<const double> values) {
      if (is_float) {
        std::vector<float> rounded(values.size());
        std::ranges::transform(values, rounded.begin(), formulas::to_float);
        options->constant(array, rounded);
      } else {
        options->constant(array, values);
      }
    };
  }
  return formulas::generate_code(plan);
}

double formula::evaluate(const std::map<std::string, double>& inputs) const {
  return state_->evaluate(inputs, {});
}

double formula::derivative(const std::string& by,
                           const std::map<std::string, double>& inputs) const {
  return state_->evaluate(inputs, {by});
}

bool formula::is_name(std::string_view text) { return formulas::is_name(text); }

} // namespace sycl::ext::kiln
