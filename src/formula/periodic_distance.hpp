// OpenMM's periodicdistance, written as an expression.
#pragma once

#include "expression.hpp"

namespace kiln::formulas {

using term_vector = std::array<term, 3>;

/// The length of `offset` once it is moved, by whole edges, into the rectangular cell that the box
/// gives around the origin. An edge that is the constant 0 leaves its axis open. Throws
/// `errc::invalid` for constant edges that are not independent.
term periodic_distance(term_vector offset, const std::array<term_vector, 3>& edges);

} // namespace kiln::formulas
