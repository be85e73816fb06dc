// Small tools for finding and replacing things in the kernel.
#pragma once

#include "jit/stage.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace kiln::jit {

/// A snapshot, so the caller may change the function while it goes through them.
template <typename Instruction = llvm::Instruction>
llvm::SmallVector<Instruction*> all_of_kind(llvm::Function& function) {
  llvm::SmallVector<Instruction*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* match = llvm::dyn_cast<Instruction>(&instruction)) {
      found.push_back(match);
    }
  }
  return found;
}

/// The kernel's calls to the function `name`.
llvm::SmallVector<llvm::CallInst*> calls_to(compilation& work, llvm::StringRef name);

/// Erases `instruction`. `value`, which may be null if it has no result, takes over its uses.
void replace_call(llvm::Instruction* instruction, llvm::Value* value);

/// Replaces each of the kernel's calls to `name` with what `lower` builds in its place.
void lower_calls(compilation& work, llvm::StringRef name,
                 llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&, llvm::CallInst&)> lower);

/// The first place in the kernel after its allocas. What is built there dominates everything.
llvm::Instruction* kernel_start(compilation& work);

/// `__kiln_device_<name>(axis)`, where `name` is global_id, local_id or group_id.
llvm::Value* work_item_id(compilation& work, llvm::IRBuilderBase& builder, llvm::StringRef name,
                          unsigned axis);

bool has_loop(const llvm::Function& function);

/// The value of an argument that is known to be a constant integer.
std::uint64_t constant_argument(const llvm::CallInst& call, unsigned index);

} // namespace kiln::jit
