// Lets scalar code exchange values within a sub-group.
#pragma once

#include "jit/targets/cpu/private_memory.hpp"

namespace kiln::jit::cpu {

/// Replaces shuffles and ballots by private memory between sub-group barriers.
void exchange_through_memory(llvm::Function& item, private_memory& memory, unsigned sub_group_size);

} // namespace kiln::jit::cpu
