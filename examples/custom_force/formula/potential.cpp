// Parses, differentiates and writes out an energy formula.
#include "potential.hpp"

#include "../text.hpp"
#include "codegen.hpp"
#include "derivative.hpp"
#include "parser.hpp"

#include <cmath>

namespace custom_force {
namespace {

std::string element(std::string_view array, std::size_t index) {
  return std::string(array) + "[" + std::to_string(index) + "]";
}

std::string parameter_element(std::size_t index) {
  constexpr std::size_t limit = specialized_parameter_count;
  return index < limit ? element("parameters", index) : element("more_parameters", index - limit);
}

const std::string codelet_opening =
    "double energy(const double* coordinates, const double* parameters,\n"
    "              const double* more_parameters, double* gradient) {\n";

/// Gives names their values. Parameters are numbered as the formula meets them, so their names
/// never reach the C++, and the order in which they were given does not change it.
class scope {
public:
  scope(graph& nodes, const std::vector<parameter>& parameters, potential& result)
      : nodes_(nodes), result_(result) {
    if (result.kind == potential_kind::pair) {
      known_["r"] = apply(operation::sqrt, add_coordinate(sign::non_negative));
    } else {
      for (const char* name : {"x", "y", "z"}) {
        known_[name] = add_coordinate(sign::any);
      }
    }
    for (const auto& [name, value] : parameters) {
      const auto reject = [&](const char* problem) {
        throw input_error("parameter " + in_quotes(name) + problem);
      };
      if (!is_name(name)) {
        reject(" is not a name: use letters, digits and '_', and start with no digit");
      } else if (known_.contains(name)) {
        reject(" has the name of a coordinate");
      } else if (!std::isfinite(value)) {
        reject(" is not finite");
      } else if (!unused_.emplace(name, value).second) {
        reject(" is given twice");
      }
    }
  }

  std::optional<term> look_up(std::string_view name) {
    if (auto entry = unused_.extract(name)) {
      known_[entry.key()] = nodes_.variable(variables.size());
      variables.push_back({parameter_element(result_.parameters.size()), true});
      result_.parameters.push_back(entry.mapped());
    }
    const auto entry = known_.find(name);
    return entry == known_.end() ? std::nullopt : std::optional(entry->second);
  }

  bool is_unused(std::string_view name) const { return unused_.contains(name); }

  std::vector<term> coordinates;
  std::vector<variable_code> variables;

private:
  term add_coordinate(sign known) {
    variables.push_back({element("coordinates", coordinates.size()), false});
    return coordinates.emplace_back(nodes_.variable(coordinates.size(), known));
  }

  graph& nodes_;
  potential& result_;
  std::unordered_map<std::string_view, term> known_;
  std::unordered_map<std::string_view, double> unused_;
};

} // namespace

potential make_potential(potential_kind kind, std::string_view formula,
                         const std::vector<parameter>& parameters) {
  potential result{.kind = kind};
  graph nodes;
  scope names(nodes, parameters, result);
  std::vector roots{
      parse_formula(formula, nodes, [&](std::string_view name) { return names.look_up(name); })};
  for (const term coordinate : names.coordinates) {
    roots.push_back(derivative(roots.front(), coordinate));
  }
  for (const parameter& given : parameters) {
    if (names.is_unused(given.name)) {
      result.unused_parameters.push_back(given.name);
    }
  }

  const generated_code code = generate_code(roots, names.variables);
  result.source = codelet_opening + "#pragma clang fp contract(fast)\n  namespace math = sycl;\n" +
                  code.statements;
  for (std::size_t i = 0; i < names.coordinates.size(); ++i) {
    result.source += "  " + element("gradient", i) + " = " + code.results[i + 1] + ";\n";
  }
  result.source += "  return " + code.results[0] + ";\n}\n";
  return result;
}

potential wrap_source(potential_kind kind, std::string_view text, std::vector<double> parameters) {
  // The user's text comes first, so that Clang's diagnostics give its own line numbers.
  std::string source = std::string(text) + "\n" + codelet_opening + "  const double p[] = {";
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    source += parameter_element(i) + ", ";
  }
  source += "0};\n";
  source += kind == potential_kind::pair
                ? "  const double r = sycl::sqrt(coordinates[0]);\n"
                  "  double slope = 0;\n"
                  "  const double value = pair_energy(r, p, slope);\n"
                  "  gradient[0] = slope / (2 * r);\n"
                  "  return value;\n}\n"
                : "  gradient[0] = gradient[1] = gradient[2] = 0;\n"
                  "  return external_energy(coordinates, p, gradient);\n}\n";
  return {kind, std::move(source), std::move(parameters), {}};
}

} // namespace custom_force
