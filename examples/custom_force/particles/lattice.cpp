// Generates the configuration that is used when no file is given.
#include "configuration.hpp"

#include <cstdint>

namespace custom_force {

configuration generate_lattice(int cells) {
  constexpr double spacing = 1.68;
  constexpr double shake = 0.2;
  constexpr vector3 basis[] = {{0, 0, 0}, {0, 0.5, 0.5}, {0.5, 0, 0.5}, {0.5, 0.5, 0}};
  std::uint64_t state = 1;
  const auto place = [&](int cell, double offset) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (cell + offset + 0.25) * spacing + shake * (double(state >> 11) * 0x1p-53 - 0.5);
  };

  configuration lattice;
  lattice.box = rectangular_box({cells * spacing, cells * spacing, cells * spacing});
  for (int cell = 0; cell < cells * cells * cells; ++cell) {
    for (const auto& [x, y, z] : basis) {
      lattice.positions.push_back(
          {place(cell % cells, x), place(cell / cells % cells, y), place(cell / cells / cells, z)});
    }
  }
  return lattice;
}

} // namespace custom_force
