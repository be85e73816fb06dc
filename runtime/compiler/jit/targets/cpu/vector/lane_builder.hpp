// Builds instructions on vectors that have an element for each lane of a bundle.
#pragma once

#include "jit/targets/cpu/shapes.hpp"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

namespace kiln::jit::cpu {

using value_list = llvm::SmallVector<llvm::Value*, 4>;

/// Whether a vector can have elements of this type.
inline bool is_lane_type(const llvm::Type* type) {
  return type->isIntOrPtrTy() || type->isFloatingPointTy();
}

// A structure, an array or one of the kernel's own vectors, member by member.
llvm::SmallVector<llvm::Type*> members_of(llvm::Type* type);
llvm::Value* get_member(llvm::IRBuilderBase& builder, llvm::Value* whole, unsigned index);
llvm::Value* build(llvm::IRBuilderBase& builder, llvm::Type* type,
                   llvm::function_ref<llvm::Value*(unsigned)> member);

/// A wide value is a vector with an element for each lane, row after row, or a structure of those.
/// A null mask means every lane.
class lane_builder : public llvm::IRBuilder<llvm::InstSimplifyFolder> {
public:
  /// Starts the first block of `output`.
  lane_builder(llvm::Function& output, const bundle& lanes);

  /// The lanes that run what is being built.
  llvm::Value* mask = nullptr;

  llvm::Function& output() const { return output_; }
  const bundle& lanes() const { return lanes_; }
  llvm::Argument* argument(item_argument which) const { return cpu::argument(output_, which); }
  llvm::BasicBlock* new_block(const llvm::Twine& name);
  /// For a branch whose first side is taken unless a guess fails.
  llvm::MDNode* guess_weights();

  llvm::Type* wide_type(llvm::Type* type) const;
  llvm::Value* splat(llvm::Value* value, unsigned count);
  llvm::Value* join(llvm::ArrayRef<llvm::Value*> rows);
  llvm::Value* row_of(llvm::Value* wide, unsigned row);
  llvm::Value* blend(llvm::Value* selected, llvm::Value* chosen, llvm::Value* otherwise);
  /// Adds to an integer or a pointer.
  llvm::Value* advance(llvm::Value* base, std::int64_t distance);
  /// 0, `stride`, 2 * `stride` and so on, for one row.
  llvm::Constant* steps(llvm::Type* type, std::int64_t stride) const;
  llvm::Value* explicit_mask(llvm::Value* selected);
  /// As a 64-bit integer.
  llvm::Value* mask_bits(llvm::Value* selected);
  /// The copy promises nothing about its result, because it may run for an inactive lane.
  llvm::Value* insert_copy(const llvm::Instruction& model, llvm::ArrayRef<llvm::Value*> operands);

private:
  llvm::Function& output_;
  const bundle lanes_;
};

} // namespace kiln::jit::cpu
