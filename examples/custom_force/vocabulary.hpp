// What a formula may name, besides its coordinates.
#pragma once

#include "table_file.hpp"

namespace custom_force {

struct parameter {
  std::string name;
  double value;
};

/// A parameter with a value for each particle, or for each bond.
struct column {
  std::string name;
  std::vector<double> values;
  std::string problem; ///< If not empty, why no formula can use it.
};

/// What holds for the whole system.
struct vocabulary {
  std::vector<parameter> parameters;
  std::vector<table> tables;
};

} // namespace custom_force
