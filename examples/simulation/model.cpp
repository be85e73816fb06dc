// Reads bonds, masses and velocities, and makes the demonstration.
#include "model.hpp"

#include <custom_force/text.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace simulation {
namespace {

using namespace custom_force;

/// The values of the first of `names` that is a column, or null.
const std::vector<double>* find_values(const configuration& particles,
                                       std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    for (const column& found : particles.columns) {
      if (same_word(found.name, name)) {
        return found.problem.empty() ? &found.values : throw input_error(found.problem);
      }
    }
  }
  return nullptr;
}

} // namespace

bond_list read_bonds(const number_rows& file, std::size_t particles) {
  const std::size_t width = file.rows.front().size();
  if (width < 2) {
    file.fail(0, "a bond's row starts with its two particles");
  }
  if (width > 2 && file.header.empty()) {
    file.fail(0,
              "name the " + std::to_string(width) +
                  " columns in a line above, such as 'i j r0 k', so that a formula can use them");
  }
  bond_list bonds;
  for (std::size_t k = 2; k < width; ++k) {
    bonds.columns.push_back({file.header[k]});
  }
  for (std::size_t row = 0; row < file.rows.size(); ++row) {
    const std::vector<double>& values = file.rows[row];
    for (const double end : {values[0], values[1]}) {
      if (end < 1 || end > particles || end != std::floor(end)) {
        file.fail(row, "there is no particle " + to_text(end) + "; they are counted from 1 to " +
                           std::to_string(particles));
      }
    }
    if (values[0] == values[1]) {
      file.fail(row, "particle " + to_text(values[0]) + " is bonded to itself");
    }
    bonds.ends.push_back({static_cast<int>(values[0]) - 1, static_cast<int>(values[1]) - 1});
    for (std::size_t k = 2; k < width; ++k) {
      bonds.columns[k - 2].values.push_back(values[k]);
    }
  }
  return bonds;
}

void read_motion(model& system) {
  const std::size_t count = system.particles.positions.size();
  const auto* masses = find_values(system.particles, {"mass", "masses"});
  system.masses = masses != nullptr ? *masses : std::vector(count, 1.0);
  if (const auto least = std::ranges::min_element(system.masses); *least < 0) {
    throw input_error("particle " + std::to_string(least - system.masses.begin() + 1) +
                      " has a negative mass");
  }
  system.velocities.assign(count, {});
  for (int k = 0; k < 3; ++k) {
    const std::string part{'_', "xyz"[k]};
    const auto* speeds = find_values(
        system.particles, {"velo" + part, "vel" + part, "velocity" + part, "velocities" + part});
    const auto* momenta = find_values(system.particles, {"momenta" + part});
    for (std::size_t i = 0; i < count && (speeds != nullptr || momenta != nullptr); ++i) {
      if (system.masses[i] > 0) {
        system.velocities[i][k] =
            speeds != nullptr ? (*speeds)[i] : (*momenta)[i] / system.masses[i];
      }
    }
  }
}

void draw_velocities(model& system, double temperature, unsigned seed) {
  const std::vector<double>& masses = system.masses;
  const auto moving = std::ranges::count_if(masses, [](double mass) { return mass > 0; });
  const double total_mass = std::reduce(masses.begin(), masses.end());
  std::mt19937 engine(seed);
  std::normal_distribution<double> normal;
  double twice_kinetic = 0;
  for (int k = 0; k < 3; ++k) {
    double momentum = 0;
    for (std::size_t i = 0; i < masses.size(); ++i) {
      system.velocities[i][k] = masses[i] > 0 ? normal(engine) / std::sqrt(masses[i]) : 0;
      momentum += masses[i] * system.velocities[i][k];
    }
    for (std::size_t i = 0; i < masses.size(); ++i) {
      double& velocity = system.velocities[i][k];
      velocity -= masses[i] > 0 && moving > 1 ? momentum / total_mass : 0;
      twice_kinetic += masses[i] * velocity * velocity;
    }
  }
  for (vector3& velocity : system.velocities) {
    for (double& part : velocity) {
      part *= moving > 0 ? std::sqrt(3 * moving * temperature / twice_kinetic) : 0;
    }
  }
}

model demonstration() {
  constexpr int lattice_cells = 20;
  constexpr int beads_per_chain = 4; // The four particles of a lattice cell are neighbours.
  constexpr int beads_per_tether = 40;
  model melt{.particles = generate_lattice(lattice_cells),
             .words = {{{"rc", 2.5}, {"stiffness", 100}, {"length", 1.1}}},
             .pair = "4*e*((s/r)^12 - (s/r)^6 - (s/rc)^12 + (s/rc)^6);"
                     "s = (sigma1 + sigma2)/2; e = sqrt(epsilon1*epsilon2)",
             .bond = "0.5*stiffness*(r - length)^2",
             .external = "0.5*k*periodicdistance(x, y, z, x0, y0, z0)^2",
             .cutoff = 2.5};
  std::vector<column>& columns = melt.particles.columns;
  columns = {{"sigma"}, {"epsilon"}, {"k"}, {"x0"}, {"y0"}, {"z0"}};
  for (int i = 0; const auto& [x, y, z] : melt.particles.positions) {
    const bool is_head = i % beads_per_chain == 0;
    const double row[] = {
        is_head ? 1.05 : 0.95, is_head ? 1.2 : 1, i % beads_per_tether == 0 ? 10.0 : 0, x, y, z};
    for (std::size_t k = 0; k < columns.size(); ++k) {
      columns[k].values.push_back(row[k]);
    }
    if (!is_head) {
      melt.bonds.ends.push_back({i - 1, i});
    }
    ++i;
  }
  return melt;
}

} // namespace simulation
