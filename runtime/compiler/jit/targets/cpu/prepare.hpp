// Brings a kernel to the form that the vectoriser takes.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit::cpu {

/// Lets a loop take from a register what it last stored, now that pointers are known to differ. The
/// value then has a shape, which a load would hide.
llvm::Error carry_stored_values(compilation& work);

/// Hints hold for one work-item, and would be false of an inactive lane or across a barrier.
void remove_hints(llvm::Function& kernel);

/// Where sub-groups or groups have one work-item, there is nobody to wait for.
void remove_lone_collectives(llvm::Function& kernel, bool is_alone_in_group,
                             unsigned sub_group_size);

/// The lanes belong to work-items, so each element of the kernel's own vectors becomes a value.
void split_vectors(llvm::Function& kernel);

/// LLVM can leave the loads of an unrolled loop piled up at the start of a block. Their values
/// would then seem to fill the registers, and too few lanes would run together.
void move_loads_to_uses(llvm::BasicBlock& block);

/// Runs `first_passes` on every function, and brings it to the form that `schedule` needs.
llvm::Error normalize_control_flow(compilation& work, llvm::StringRef first_passes);

} // namespace kiln::jit::cpu
