// Spares atomics on local memory their locks, since one thread runs a whole group.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::jit::cpu {

/// Those that both read and write keep a mark, because the lanes of a vector must still take turns.
void relax_local_atomics(llvm::Function& item);

/// Turns the marked ones into loads and stores. Run after vectorisation.
void lower_local_atomics(llvm::Function& entry);

} // namespace kiln::jit::cpu
