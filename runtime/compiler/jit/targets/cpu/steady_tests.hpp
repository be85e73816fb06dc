// Takes tests of an index against a bound out of the iterations in which they cannot change.
#pragma once

#include "jit/targets/cpu/shapes.hpp"

namespace kiln::jit::cpu {

/// A stencil's `i + k < n` masks what it guards, though it has one result for all lanes and for
/// nearly the whole loop. This gives such a loop a copy in which those tests are constants, and
/// runs that up to the next iteration at which one may change. Only for a bundle that is not
/// partial. Returns false if the copies hide a stride that they rely on: the region is then
/// useless.
[[nodiscard]] bool add_steady_loops(llvm::Function& region, const bundle& lanes);

} // namespace kiln::jit::cpu
