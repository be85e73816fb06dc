// Writes the native entry: the loops over groups, regions and bundles of work-items.
#pragma once

#include "jit/targets/cpu/plan.hpp"
#include "jit/targets/cpu/regions.hpp"

namespace kiln::jit::cpu {

/// An attribute of the entry: LLVM's own vectorisers may find something to do.
inline constexpr llvm::StringLiteral has_scalar_regions = "kiln-scalar-regions";

/// Replaces the emptied kernel by a `native::entry` with every region inlined, and adds its
/// `native::layout`. There is a plan for each region.
void emit_driver(compilation& work, const item_space& space, const region_graph& graph,
                 llvm::ArrayRef<plan> plans, const private_memory& memory);

} // namespace kiln::jit::cpu
