// Rewrites the logic on vectors of booleans as logic on lanes of all ones or all zeros.
#include "jit/targets/cpu/masks.hpp"

#include "jit/targets/cpu/machine.hpp"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;

bool is_mask(const Value* value) {
  return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1);
}

/// Whether the instruction does the same to wide lanes as to booleans.
bool is_mask_logic(const Instruction& instruction) {
  return is_mask(&instruction) &&
         (instruction.isBitwiseLogicOp() ||
          isa<PHINode, SelectInst, ShuffleVectorInst, InsertElementInst, FreezeInst>(instruction));
}

class mask_widener {
public:
  mask_widener(Function& function, unsigned register_bits)
      : layout_(function.getDataLayout()), register_bits_(register_bits),
        builder_(&function.getEntryBlock().front()) {
    // From here on, every mask is a constant or an instruction.
    for (Argument& mask : function.args()) {
      if (is_mask(&mask)) {
        Value* zero = Constant::getNullValue(mask.getType());
        Value* copy = builder_.Insert(new ICmpInst(CmpInst::ICMP_NE, zero, zero));
        mask.replaceAllUsesWith(copy);
        cast<User>(copy)->setOperand(0, &mask);
      }
    }
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
      append_range(masks_, make_filter_range(make_pointer_range(*block), is_mask));
    }
  }

  void run() {
    choose_widths();
    for (Instruction* mask : masks_) {
      builder_.SetInsertPoint(isa<PHINode>(mask) ? mask : mask->getNextNode());
      Value* wide = widen(*mask);
      wide_[mask] = wide;
    }
    for (Instruction* mask : masks_) {
      if (auto* phi = dyn_cast<PHINode>(mask)) {
        for (const Use& incoming : phi->incoming_values()) {
          cast<PHINode>(wide_[phi])
              ->addIncoming(wide(incoming, *phi), phi->getIncomingBlock(incoming));
        }
      }
      for (Use& use : make_early_inc_range(mask->uses())) {
        narrow(use);
      }
      if (is_mask_logic(*mask)) {
        unused_.push_back(mask);
      }
    }
    for (Instruction* each : unused_) {
      each->replaceAllUsesWith(PoisonValue::get(each->getType()));
      each->eraseFromParent();
    }
  }

private:
  /// Masks that logic connects share the width that most of their sources and uses have.
  void choose_widths() {
    for (Instruction* mask : masks_) {
      webs_.insert(mask);
      for (Value* operand : mask->operand_values()) {
        if (is_mask_logic(*mask) && is_mask(operand) && isa<Instruction>(operand)) {
          webs_.unionSets(mask, operand);
        }
      }
    }
    for (Instruction* mask : masks_) {
      auto& votes = votes_[webs_.getLeaderValue(mask)];
      const auto vote = [&](Type* type) {
        const std::uint64_t bits =
            type->isVectorTy() ? layout_.getTypeSizeInBits(type->getScalarType()) : 0;
        if (bits >= 8 && bits <= 64) {
          ++votes[Log2_64_Ceil(bits) - 3];
        }
      };
      if (isa<CmpInst>(mask)) {
        vote(mask->getOperand(0)->getType());
      }
      for (const User* user : mask->users()) {
        vote(user->getType()->isVoidTy() ? user->getOperand(0)->getType() : user->getType());
      }
    }
  }

  Type* wide_type(Instruction& mask) {
    const auto& votes = votes_[webs_.getLeaderValue(&mask)];
    unsigned best = 2;
    for (unsigned index = 0; index < votes.size(); ++index) {
      best = votes[index] > votes[best] ? index : best;
    }
    return mask.getType()->getWithNewBitWidth(8 << best);
  }

  Value* wide(Value* value, Instruction& user) {
    if (Value* known = wide_.lookup(value)) {
      return known;
    }
    return builder_.CreateSExt(
        value, value->getType()->getWithNewBitWidth(wide_type(user)->getScalarSizeInBits()));
  }

  Value* widen(Instruction& mask) {
    if (!is_mask_logic(mask)) {
      Value* extended = builder_.CreateSExt(&mask, wide_type(mask));
      extensions_.insert(extended);
      return extended;
    }
    if (isa<PHINode>(mask)) {
      return builder_.CreatePHI(wide_type(mask), mask.getNumOperands());
    }
    const auto operand = [&](unsigned index) { return wide(mask.getOperand(index), mask); };
    if (isa<FreezeInst>(mask)) {
      return operand(0);
    }
    if (mask.isBitwiseLogicOp()) {
      return builder_.CreateBinOp(cast<BinaryOperator>(mask).getOpcode(), operand(0), operand(1));
    }
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&mask)) {
      return builder_.CreateShuffleVector(operand(0), operand(1), shuffle->getShuffleMask());
    }
    if (isa<InsertElementInst>(mask)) {
      Value* element = builder_.CreateSExt(mask.getOperand(1), wide_type(mask)->getScalarType());
      return builder_.CreateInsertElement(operand(0), element, mask.getOperand(2));
    }
    if (!is_mask(mask.getOperand(0))) {
      return builder_.CreateSelect(mask.getOperand(0), operand(1), operand(2));
    }
    const auto is = [&](unsigned index, bool value) {
      return mask.getOperand(index) == ConstantInt::getBool(mask.getType(), value);
    };
    if (is(2, false)) {
      return builder_.CreateAnd(operand(0), operand(1));
    }
    if (is(1, true)) {
      return builder_.CreateOr(operand(0), operand(2));
    }
    return builder_.CreateSelect(builder_.CreateIsNeg(operand(0)), operand(1), operand(2));
  }

  /// Whether the code generator sees the comparison together with its use, and at the same width.
  static bool is_at_hand(const Use& use, const Value* lanes) {
    const auto* compare = dyn_cast<CmpInst>(use);
    return compare != nullptr &&
           compare->getParent() == cast<Instruction>(use.getUser())->getParent() &&
           compare->getOperand(0)->getType()->getScalarSizeInBits() ==
               lanes->getType()->getScalarSizeInBits();
  }

  /// What turns booleans into numbers, or keeps some lanes of one, needs no look at the signs. Null
  /// for any other use.
  Value* use_whole_lanes(const Use& use, Value* lanes) {
    auto* user = cast<Instruction>(use.getUser());
    Type* type = user->getType();
    if (!isa<SExtInst, ZExtInst, UIToFPInst, SelectInst>(user) || type->isPtrOrPtrVectorTy()) {
      return nullptr;
    }
    Type* bits = VectorType::getInteger(cast<VectorType>(type));
    const auto resized = [&] { return builder_.CreateSExtOrTrunc(lanes, bits); };
    const auto keep = [&](Value* mask, Value* kept) {
      return builder_.CreateBitCast(builder_.CreateAnd(mask, builder_.CreateBitCast(kept, bits)),
                                    type);
    };
    if (isa<SExtInst, ZExtInst>(user)) {
      return isa<SExtInst>(user) ? resized() : builder_.CreateNeg(resized());
    }
    if (isa<UIToFPInst>(user)) {
      return keep(resized(), ConstantFP::get(type, 1));
    }
    if (user->getOperand(2) == Constant::getNullValue(type)) {
      return keep(resized(), user->getOperand(1));
    }
    return user->getOperand(1) == Constant::getNullValue(type)
               ? keep(builder_.CreateNot(resized()), user->getOperand(2))
               : nullptr;
  }

  /// Gives a use that needs booleans the sign bits, which is all that instructions look at.
  void narrow(Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (is_mask_logic(*user) || extensions_.contains(user)) {
      return;
    }
    builder_.SetInsertPoint(user);
    Value* lanes = wide_[use];
    if (Value* direct = use_whole_lanes(use, lanes)) {
      user->replaceAllUsesWith(direct);
      unused_.push_back(user);
      return;
    }
    const auto* reduction = dyn_cast<IntrinsicInst>(user);
    const Intrinsic::ID id = reduction != nullptr ? reduction->getIntrinsicID() : 0;
    if (id != Intrinsic::vector_reduce_or && id != Intrinsic::vector_reduce_and) {
      if (!is_at_hand(use, lanes)) {
        use = builder_.CreateIsNeg(lanes);
      }
      return;
    }
    const bool is_any = id == Intrinsic::vector_reduce_or;
    unsigned count = cast<FixedVectorType>(lanes->getType())->getNumElements();
    while (count % 2 == 0 && layout_.getTypeSizeInBits(lanes->getType()) > register_bits_) {
      count /= 2;
      Value* low = builder_.CreateShuffleVector(lanes, createSequentialMask(0, count, 0));
      Value* high = builder_.CreateShuffleVector(lanes, createSequentialMask(count, count, 0));
      lanes = is_any ? builder_.CreateOr(low, high) : builder_.CreateAnd(low, high);
    }
    Value* bits = builder_.CreateBitCast(builder_.CreateIsNeg(lanes), builder_.getIntNTy(count));
    user->replaceAllUsesWith(
        is_any ? builder_.CreateIsNotNull(bits)
               : builder_.CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType())));
    user->eraseFromParent();
  }

  const DataLayout& layout_;
  unsigned register_bits_;
  IRBuilder<> builder_;
  SmallVector<Instruction*> masks_;
  SmallVector<Instruction*> unused_;
  EquivalenceClasses<Value*> webs_;
  DenseMap<Value*, std::array<unsigned, 4>> votes_;
  DenseMap<Value*, Value*> wide_;
  SmallPtrSet<Value*, 32> extensions_;
};

} // namespace

Error widen_masks(compilation& work) {
  const vector_unit unit = vector_unit_of(work);
  for (Function& function : *work.module) {
    if (!unit.has_mask_registers && !function.isDeclaration()) {
      removeUnreachableBlocks(function);
      mask_widener(function, unit.bytes * 8).run();
    }
  }
  return Error::success();
}

} // namespace kiln::jit::cpu
