// Finds what each name of a formula means, and has kiln::formula write the C++.
#include <sycl/ext/kiln/formula.hpp>

#include "energy_function.hpp"
#include "text.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace custom_force {
namespace {

namespace ext = sycl::ext::kiln;
using origin = energy_function::origin;

std::vector<std::string> coordinates_of(potential_kind kind) {
  using names = std::vector<std::string>;
  return kind == potential_kind::external ? names{"x", "y", "z"} : names{"r"};
}

std::map<std::string_view, double> checked_parameters(const energy_request& request) {
  std::map<std::string_view, double> values;
  for (const auto& [name, value] : request.words.parameters) {
    const auto reject = [&](const char* problem) {
      throw input_error("parameter " + in_quotes(name) + problem);
    };
    if (!ext::formula::is_name(name)) {
      reject(" is not a name: use letters, digits and '_', and start with no digit");
    } else if (std::ranges::count(coordinates_of(request.kind), name) != 0) {
      reject(" has the name of a coordinate");
    } else if (!std::isfinite(value)) {
      reject(" is not finite");
    } else if (!values.emplace(name, value).second) {
      reject(" is given twice");
    }
  }
  return values;
}

ext::tabulated_function function_of(const table& given) {
  std::vector<ext::tabulated_function::axis> axes;
  std::vector<std::size_t> sizes;
  for (const auto& [points, min, max] : given.axes) {
    axes.push_back({points, min, max});
    sizes.push_back(points);
  }
  try {
    return given.kind == table_kind::discrete
               ? ext::tabulated_function::discrete(given.values, sizes)
               : ext::tabulated_function::continuous(given.values, axes,
                                                     given.kind == table_kind::periodic);
  } catch (const sycl::exception& error) {
    throw input_error("table " + in_quotes(given.name) + ": " + error.what());
  }
}

ext::formula parse(const energy_request& request) {
  ext::formula_options options;
  const auto [a, b, c] = edges_for_distances(request.box);
  options.box(a, b, c);
  if (request.kind != potential_kind::external) {
    options.squared("r");
  }
  for (const parameter& given : request.words.parameters) {
    options.uniform(given.name);
  }
  for (const table& given : request.words.tables) {
    options.function(given.name, function_of(given));
  }
  return ext::formula(request.formula, options);
}

/// The column that `name` reads, or null.
const column* find_column(const energy_request& request, std::string_view name) {
  if (request.kind == potential_kind::pair) {
    if (!name.ends_with('1') && !name.ends_with('2')) {
      return nullptr;
    }
    name.remove_suffix(1);
  }
  const auto found = std::ranges::find(request.columns, name, &column::name);
  return found == request.columns.end() ? nullptr : &*found;
}

/// A line to follow the message on an unknown name.
std::string list_columns(const energy_request& request) {
  constexpr int most_listed = 20;
  std::string names;
  for (int count = 0; const column& given : request.columns) {
    if (given.problem.empty() && count++ < most_listed) {
      names += request.kind == potential_kind::pair ? " " + given.name + "1 " + given.name + "2"
                                                    : " " + given.name;
    }
  }
  return names.empty() ? "" : "\nThe columns give these names:" + names;
}

energy_function::input read_column(const energy_request& request, const column& source,
                                   const std::string& name, energy_function& result) {
  if (!source.problem.empty()) {
    throw input_error("the formula cannot use " + in_quotes(name) + ": " + source.problem);
  }
  if (std::ranges::count(request.columns, source.name, &column::name) > 1) {
    throw input_error("two columns are named " + in_quotes(source.name) + "; rename one of them");
  }
  const std::size_t index = std::ranges::find(result.columns, &source) - result.columns.begin();
  if (index == result.columns.size()) {
    result.columns.push_back(&source);
  }
  const bool is_second = request.kind == potential_kind::pair && name.ends_with('2');
  return {is_second ? origin::second : origin::first, index};
}

} // namespace

energy_function make_energy_function(const energy_request& request, ext::codelet_options& options) {
  const std::map<std::string_view, double> parameters = checked_parameters(request);
  const std::vector<std::string> coordinates = coordinates_of(request.kind);
  energy_function result;
  std::vector<std::string> inputs = coordinates;
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    result.inputs.push_back({origin::coordinate, i});
  }
  std::string hint;
  try {
    const ext::formula energy = parse(request);
    for (const std::string& name : energy.names()) {
      const column* source = find_column(request, name);
      if (std::ranges::count(coordinates, name) != 0) {
        continue;
      }
      if (const auto given = parameters.find(name); given != parameters.end()) {
        result.inputs.push_back({origin::parameter, result.parameters.size()});
        result.parameters.push_back({name, given->second});
        if (source != nullptr) {
          result.notes.push_back("parameter " + in_quotes(name) + " hides the column " +
                                 in_quotes(source->name));
        }
      } else if (source != nullptr) {
        result.inputs.push_back(read_column(request, *source, name, result));
      } else {
        hint = list_columns(request);
        continue;
      }
      inputs.push_back(name);
    }
    result.source = request.is_float
                        ? energy.source<float>(request.name, inputs, coordinates, options)
                        : energy.source(request.name, inputs, coordinates, options);
  } catch (const sycl::exception& error) {
    throw input_error(error.what() + hint);
  }
  if (request.box == periodic_box{} && request.formula.find("periodicdistance") != hint.npos) {
    result.notes.emplace_back("there is no periodic box, so periodicdistance is the plain "
                              "distance; --box L gives one");
  }
  return result;
}

std::vector<double> energy_function::rows(std::span<const int> order) const {
  std::vector<double> values;
  values.reserve(order.size() * columns.size());
  for (const int row : order) {
    for (const column* source : columns) {
      values.push_back(source->values[row]);
    }
  }
  return values;
}

std::vector<std::string> note_unused(std::span<const parameter> given,
                                     std::span<const parameter> used) {
  std::set<std::string_view> names;
  for (const parameter& one : used) {
    names.insert(one.name);
  }
  std::vector<std::string> notes;
  for (const parameter& one : given) {
    if (!names.contains(one.name)) {
      notes.push_back("the formula does not use parameter " + in_quotes(one.name));
    }
  }
  return notes;
}

} // namespace custom_force
