// What to simulate: particles, bonds and formulas.
#pragma once

#include <custom_force/energy_function.hpp>
#include <custom_force/particles/configuration.hpp>

#include <optional>

namespace simulation {

using custom_force::vector3;

struct bond_list {
  std::vector<std::array<int, 2>> ends; ///< Counted from 0.
  std::vector<custom_force::column> columns;
};

struct model {
  custom_force::configuration particles;
  std::vector<double> masses; ///< A particle of mass 0 never moves.
  std::vector<vector3> velocities;
  bond_list bonds; ///< Bonded particles feel no pair force from each other.

  custom_force::vocabulary words;
  std::optional<std::string> pair, bond, external;
  double cutoff = 0;
};

// Each of these throws `input_error`.

/// Each row is two particles, counted from 1, and then the parameters that the header names.
bond_list read_bonds(const custom_force::number_rows& file, std::size_t particles);

/// Sets the masses and velocities from the particles' columns; by default they are 1 and 0.
void read_motion(model& system);

/// Random velocities with no total momentum, and a kinetic energy of exactly 3/2 `temperature` for
/// each particle that can move.
void draw_velocities(model& system, double temperature, unsigned seed);

/// A melt of four-bead chains with two kinds of bead, some of which are tethered.
model demonstration();

} // namespace simulation
