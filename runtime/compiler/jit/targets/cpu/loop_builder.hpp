// Builds the counted loops of a kernel's entry.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kiln::jit::cpu {

/// Of 64-bit numbers, and never empty.
struct interval {
  llvm::Value* begin;
  llvm::Value* end;
};

class loop_builder : public llvm::IRBuilder<> {
public:
  /// Starts the first block of `function`. LLVM's loop vectoriser leaves the loops alone, unless
  /// they `may_be_vectorized`.
  loop_builder(llvm::Function& function, bool may_be_vectorized);

  llvm::BasicBlock* new_block(const llvm::Twine& name);
  llvm::Value* lesser(llvm::Value* a, llvm::Value* b);
  /// `body` builds one iteration, given its index.
  void loop(interval range, std::uint64_t step, llvm::function_ref<void(llvm::Value*)> body);

private:
  llvm::Function& function_;
  bool may_be_vectorized_;
};

} // namespace kiln::jit::cpu
