// Binds a formula's names to inputs, tables and the box, and differentiates it.
#include "definition.hpp"

#include "base/error.hpp"
#include "derivative.hpp"
#include "parser.hpp"
#include "periodic_distance.hpp"
#include "spelling.hpp"

#include <algorithm>

namespace kiln::formulas {
namespace {

constexpr char distance_name[] = "periodicdistance";

void check_name(const char* role, const std::string& name) {
  if (!is_name(name)) {
    fail(errc::invalid, role, " ", in_quotes(name),
         " is not a name: use letters, digits and '_', and start with no digit");
  }
}

function distance_function(const environment& given) {
  const auto build = [&given](std::span<const term> points, const name_reader& read) {
    std::array<term_vector, 3> edges;
    for (std::size_t i = 0; const std::string& component : *given.box) {
      edges[i / 3][i % 3] =
          is_name(component) ? read(component) : points[0].owner->constant(*to_number(component));
      ++i;
    }
    return periodic_distance({points[0] - points[3], points[1] - points[4], points[2] - points[5]},
                             edges);
  };
  return {distance_name, 6, build, given.box ? "" : "a box; give one with formula_options::box"};
}

std::vector<function> functions_of(const environment& given) {
  std::vector<function> functions{distance_function(given)};
  for (const auto& [name, values] : given.tables) {
    functions.push_back({name, values->dimensions(),
                         [&values](auto arguments, auto&) { return values->at(arguments); }});
  }
  return functions;
}

} // namespace

void environment::add_table(const std::string& name, std::shared_ptr<const table> values) {
  check_name("the tabulated function", name);
  if (name == distance_name || is_built_in_function(name) ||
      !tables.emplace(name, std::move(values)).second) {
    fail(errc::invalid, "there is already a function named ", in_quotes(name));
  }
}

void environment::set_box(const std::array<std::string, 9>& components) {
  for (const std::string& component : components) {
    if (!is_name(component) && !to_number(component)) {
      fail(errc::invalid, "a component of the box must be a name or a finite number, not ",
           in_quotes(component));
    }
  }
  box = components;
}

definition::definition(std::string_view text, environment given)
    : text_(text), environment_(std::move(given)) {
  graph nodes;
  const auto any_value = [&](std::string_view) { return nodes.variable(0); };
  const parsed_formula parsed = parse_formula(text_, nodes, any_value, functions_of(environment_));
  names_.assign(parsed.names.begin(), parsed.names.end());
}

function_plan definition::plan(graph& nodes, const std::vector<std::string>& inputs,
                               const std::vector<std::string>& derivatives) const {
  struct input {
    term given;
    term meant; ///< Its root, if the input is squared.
  };
  function_plan result{};
  std::unordered_map<std::string_view, input> known;
  for (const std::string& name : inputs) {
    check_name("the input", name);
    const bool is_squared = environment_.squared.contains(name);
    const term given = nodes.variable(known.size(), is_squared ? sign::non_negative : sign::any);
    if (!known.emplace(name, input{given, is_squared ? apply(operation::sqrt, given) : given})
             .second) {
      fail(errc::invalid, "the input ", in_quotes(name), " is listed twice");
    }
    result.is_uniform.push_back(environment_.uniform.contains(name));
  }
  const auto look_up = [&](std::string_view name) {
    const auto entry = known.find(name);
    return entry == known.end() ? std::nullopt : std::optional(entry->second.meant);
  };
  result.value = parse_formula(text_, nodes, look_up, functions_of(environment_)).value;
  for (const std::string& name : environment_.squared) {
    if (!known.contains(name)) {
      fail(errc::invalid, in_quotes(name), " is to be squared, but is not among the inputs");
    }
  }
  for (const std::string& name : derivatives) {
    if (!known.contains(name)) {
      fail(errc::build, "cannot differentiate by ", in_quotes(name),
           ", which is not among the inputs");
    }
    result.derivatives.push_back(derivative(result.value, known[name].given));
  }
  return result;
}

double definition::evaluate(const std::map<std::string, double>& inputs,
                            const std::vector<std::string>& by) const {
  std::vector<std::string> names;
  std::vector<double> values;
  for (const auto& [name, value] : inputs) {
    names.push_back(name);
    values.push_back(value);
  }
  graph nodes;
  const function_plan planned = plan(nodes, names, by);
  return nodes.evaluate(by.empty() ? planned.value : planned.derivatives[0], values);
}

void check_function_name(const std::string& name) {
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 2) {
    end = name.find("::", start);
    if (!is_name(std::string_view(name).substr(start, end - start))) {
      fail(errc::invalid, in_quotes(name), " cannot name a function; write 'f' or 'space::f'");
    }
  }
}

} // namespace kiln::formulas
