// Analytic differentiation.
#pragma once

#include "expression.hpp"

namespace kiln::formulas {

/// The derivative of `root` by `variable`. It adds a bounded number of nodes for each that `root`
/// needs. At a kink or a jump it takes the side that OpenMM takes.
term derivative(term root, term variable);

} // namespace kiln::formulas
