// Writes the native entry: the loops over groups, regions and bundles of work-items.
#pragma once

#include "jit/targets/cpu/region_code.hpp"

namespace kiln::jit::cpu {

/// Adds the kernel as a `native::entry` that calls each region's code, and its `native::layout`.
llvm::Function& emit_entry(compilation& work, const item_space& space, const region_graph& graph,
                           llvm::ArrayRef<region_code> code, const private_memory& memory);

/// Inlines the regions' code, and leaves the entry as the only function that is defined.
void inline_regions(llvm::Function& entry);

} // namespace kiln::jit::cpu
