// Writes the function that fetches a potential's inputs and calls it.
#include "potential.hpp"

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
    "              const double* more_parameters, const double* rows, std::size_t first,\n"
    "              std::size_t second, double* gradient) {\n";

std::string fetch(const energy_function::input& input, std::size_t row_length) {
  using enum energy_function::origin;
  if (input.from == coordinate) {
    return element("coordinates", input.index);
  }
  if (input.from == parameter) {
    return parameter_element(input.index);
  }
  return std::string(input.from == first ? "rows[first * " : "rows[second * ") +
         std::to_string(row_length) + " + " + std::to_string(input.index) + "]";
}

} // namespace

potential make_potential(potential_kind kind, std::string_view formula, const vocabulary& words,
                         const configuration& system) {
  sycl::ext::kiln::codelet_options options;
  potential result{
      make_energy_function({kind, formula, words, system.columns, system.box}, options), kind,
      std::move(options)};
  result.source += "\n" + codelet_opening + "  const double inputs[] = {\n";
  for (const energy_function::input& input : result.inputs) {
    result.source += "      " + fetch(input, result.columns.size()) + ",\n";
  }
  result.source += "  };\n  return formula(inputs, gradient);\n}\n";
  for (std::string& note : note_unused(words.parameters, result.parameters)) {
    result.notes.push_back(std::move(note));
  }
  return result;
}

potential wrap_source(potential_kind kind, std::string_view text,
                      std::vector<parameter> parameters) {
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
  return {{.source = std::move(source), .parameters = std::move(parameters)}, kind};
}

} // namespace custom_force
