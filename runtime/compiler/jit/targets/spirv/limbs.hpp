// Arithmetic on integers of any width, built from operations on 64 bits.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kiln::jit {

/// The least significant first. Bits above the integer's width are zero, unless a function says so.
using limbs = llvm::SmallVector<llvm::Value*, 2>;

class limb_builder {
public:
  static constexpr unsigned limb_bits = 64;

  explicit limb_builder(llvm::IRBuilderBase& builder) : builder_(builder) {}

  /// Truncates or zero-extends to `bits`.
  limbs resize(limbs value, unsigned bits);
  /// Fills the limbs for `to` bits with the sign of an integer of `from` bits; `resize` afterwards.
  limbs sign_extend(limbs value, unsigned from, unsigned to);

  /// Any of LLVM's binary operators on integers of `bits` bits. Empty for a division wider than a
  /// limb, which the caller must expand first.
  limbs binary(llvm::Instruction::BinaryOps operation, limbs left, limbs right, unsigned bits);
  llvm::Value* compare(llvm::CmpInst::Predicate predicate, limbs left, limbs right, unsigned bits);
  limbs select(llvm::Value* condition, const limbs& chosen, const limbs& otherwise);

  /// ctpop, ctlz or cttz.
  limbs count_bits(llvm::Intrinsic::ID which, const limbs& value, unsigned bits);

private:
  limbs add(const limbs& left, const limbs& right, llvm::Value* carry);
  limbs multiply(const limbs& left, const limbs& right);
  llvm::Value* multiply_high(llvm::Value* left, llvm::Value* right);
  limbs shift(bool is_left, const limbs& value, llvm::Value* amount, llvm::Value* fill);

  llvm::IRBuilderBase& builder_;
};

} // namespace kiln::jit
