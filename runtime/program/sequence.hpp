// Makes one codelet of several that define the same function.
#pragma once

#include "program/codelet.hpp"

namespace kiln::program {

/// Its `slot` calls that of each of `parts`, of which there is at least one. Throws errc::build if
/// one does not define it, or has other types for it.
std::shared_ptr<const codelet> make_sequence(const format::symbol& slot,
                                             const codelet_set::members& parts);

} // namespace kiln::program
