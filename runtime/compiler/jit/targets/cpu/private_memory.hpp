// Gives each work-item its own part of the thread's arena.
#pragma once

#include "jit/targets/cpu/item_function.hpp"

#include <llvm/IR/IRBuilder.h>

namespace kiln::jit::cpu {

/// Private memory is a sequence of arrays, each with one slot for every item that is alive at once.
class private_memory {
public:
  /// `slot` is the argument that tells the items apart.
  explicit private_memory(item_argument slot) : slot_(slot) {}

  /// The position of a new array. A slot's size must be a multiple of the alignment.
  std::uint64_t reserve(std::uint64_t slot_bytes, llvm::Align alignment);

  /// The current item's slot in the array at `position`, from within an item function.
  llvm::Value* address(llvm::IRBuilderBase& builder, std::uint64_t position,
                       std::uint64_t slot_bytes) const;

  /// Moves every alloca here. Where its address does not escape, the items' copies of each element
  /// become neighbours, so that lanes with the same index make one vector access.
  llvm::Error adopt_allocas(llvm::Function& item);

  std::uint64_t slot_bytes() const { return slot_bytes_; }
  bool is_per_lane() const { return slot_ == item_argument::lane; }

private:
  bool interleave(llvm::AllocaInst& array, std::uint64_t bytes);

  item_argument slot_;
  std::uint64_t slot_bytes_ = 0;
};

/// Turns short copies and fills, and all that touch a private array, into loads and stores.
void expand_memory_intrinsics(llvm::Function& function);

} // namespace kiln::jit::cpu
