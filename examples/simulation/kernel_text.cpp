// Writes the header that holds the model's forces, and compiles the kernels with it.
#include "kernel_text.hpp"

#include "kernels/view.hpp"

#include <custom_force/text.hpp>

namespace simulation {
namespace {

using namespace custom_force;

#pragma clang diagnostic ignored "-Wc23-extensions"
constexpr char view_text[] = {
#embed "kernels/view.hpp" suffix(, 0)
};
constexpr char common_text[] = {
#embed "kernels/common.hpp" suffix(, 0)
};
constexpr char neighbours_text[] = {
#embed "kernels/neighbours.hpp" suffix(, 0)
};
constexpr char dynamics_text[] = {
#embed "kernels/dynamics.hpp" suffix(, 0)
};

energy_function make_function(const model& system, kiln::codelet_options& tables,
                              const std::string& name, potential_kind kind,
                              const std::optional<std::string>& formula, bool is_float = false) {
  const bool is_bond = kind == potential_kind::bond;
  try {
    return make_energy_function({kind, formula.value_or("0"), formula ? system.words : vocabulary{},
                                 is_bond ? system.bonds.columns : system.particles.columns,
                                 system.particles.box, name + "_formula", is_float},
                                tables);
  } catch (const input_error& error) {
    throw input_error("--" + name + ": " + error.what());
  }
}

std::string fetch(const energy_function& function, const energy_function::input& input) {
  using enum energy_function::origin;
  if (input.from == parameter) {
    // As a whole number it might be too large for any integer type.
    const std::string digits = to_text(function.parameters[input.index].value);
    return "T(" + digits + (digits.find_first_of(".e") == digits.npos ? ".0)" : ")");
  }
  const char* array = input.from == coordinate ? "coordinates"
                      : input.from == first    ? "first"
                                               : "second";
  return array + ("[" + std::to_string(input.index) + "]");
}

/// Defines has_NAME, NAME_columns and NAME_energy, in which the parameters are constants.
std::string define_force(const std::string& name, bool is_present,
                         const energy_function& function) {
  std::string text = function.source;
  text += "constexpr bool has_" + name + (is_present ? " = true;\n" : " = false;\n");
  text += "constexpr int " + name + "_columns = " + std::to_string(function.columns.size()) + ";\n";
  text += "template <typename T>\nT " + name +
          "_energy(const T* coordinates, const T* first, const T* second, T* gradient) {\n"
          "  const T inputs[] = {";
  for (const energy_function::input& input : function.inputs) {
    text += fetch(function, input) + ", ";
  }
  return text + "};\n  return " + name + "_formula(inputs, gradient);\n}\n";
}

template <typename Real>
void add_image_shifts(kiln::codelet_options& options, const box_axes& axes) {
  std::vector<Real> shifts;
  for (int a = -farthest_image; a <= farthest_image; ++a) {
    for (int b = -farthest_image; b <= farthest_image; ++b) {
      for (int c = -farthest_image; c <= farthest_image; ++c) {
        for (int k = 0; k < 3; ++k) {
          shifts.push_back(a * axes[0].edge[k] + b * axes[1].edge[k] + c * axes[2].edge[k]);
        }
      }
    }
  }
  options.constant("simulation::image_shifts", shifts);
}

} // namespace

force_functions::force_functions(const model& system, const method& how)
    : pair(make_function(system, tables, "pair", potential_kind::pair, system.pair,
                         how.pairs_are_float)),
      bond(make_function(system, tables, "bond", potential_kind::bond, system.bond)),
      external(
          make_function(system, tables, "external", potential_kind::external, system.external)) {
  std::vector<parameter> used;
  for (const energy_function* function : {&pair, &bond, &external}) {
    used.insert(used.end(), function->parameters.begin(), function->parameters.end());
    notes.insert(notes.end(), function->notes.begin(), function->notes.end());
  }
  std::ranges::move(note_unused(system.words.parameters, used), std::back_inserter(notes));
  if (system.pair && system.particles.box == periodic_box{}) {
    notes.emplace_back("there is no periodic box, so the particles are an isolated cluster");
  }
}

kiln::codelet compile_kernels(const model& system, const method& how, const force_functions& forces,
                              const box_axes& axes, int cluster_size) {
  const std::string generated =
      std::string("#pragma once\nusing real = ") + (how.pairs_are_float ? "float" : "double") +
      ";\nconstexpr int cluster_size = " + std::to_string(cluster_size) + ";\n" +
      define_force("pair", system.pair.has_value(), forces.pair) +
      define_force("bond", system.bond.has_value(), forces.bond) +
      define_force("external", system.external.has_value(), forces.external);
  kiln::codelet_options options = forces.tables;
  options.name("simulation.cpp")
      .header("forces.hpp", generated)
      .header("view.hpp", view_text)
      .header("common.hpp", common_text)
      .header("neighbours.hpp", neighbours_text)
      .header("dynamics.hpp", dynamics_text);
  (how.pairs_are_float ? add_image_shifts<float> : add_image_shifts<double>)(options, axes);
  return kiln::codelet::from_source("#include \"neighbours.hpp\"\n#include \"dynamics.hpp\"\n",
                                    options);
}

} // namespace simulation
