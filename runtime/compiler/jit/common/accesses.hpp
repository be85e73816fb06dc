// Lists a kernel's accesses to memory, and traces each to where its pointer came from.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit {

struct memory_access {
  llvm::Instruction* instruction;
  llvm::Value* pointer;
  llvm::Value* bytes;
  bool writes;
  /// Everything that the pointer may be derived from.
  llvm::SmallVector<const llvm::Value*, 2> origins;
};

/// A copy appears twice, once for each side.
std::vector<memory_access> memory_accesses(compilation& work);

/// Whether it may touch memory that `memory_accesses` does not list, as a masked store or inline
/// assembly does.
bool accesses_unlisted(const llvm::Instruction& instruction);

/// The offset in the closure of the pointer that `origin` is, if it is a parameter.
std::optional<std::uint32_t> captured_at(const compilation& work, const llvm::Value* origin);

bool is_call_to(const llvm::Value* origin, llvm::StringRef function);

} // namespace kiln::jit
