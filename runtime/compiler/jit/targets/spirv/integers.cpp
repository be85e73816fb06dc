// Replaces integers of widths that SPIR-V lacks with 64-bit limbs.
//
// They come from copies of small structs, bit-fields, closed forms of loops, narrowed switches and
// __int128.
#include "jit/kernel_ir.hpp"
#include "jit/passes.hpp"
#include "jit/targets/spirv/limbs.hpp"
#include "jit/targets/spirv/spirv.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

namespace kiln::jit {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr unsigned limb_bits = limb_builder::limb_bits;

unsigned width(const Value* value) { return value->getType()->getIntegerBitWidth(); }

bool is_odd(const Value* value) {
  return value->getType()->isIntegerTy() &&
         !llvm::is_contained({1U, 8U, 16U, 32U, 64U}, width(value));
}

bool involves_odd(const Instruction& instruction) {
  // OpSwitch takes no Boolean.
  if (llvm::isa<llvm::SwitchInst>(instruction) && width(instruction.getOperand(0)) == 1) {
    return true;
  }
  return is_odd(&instruction) || llvm::any_of(instruction.operand_values(), is_odd);
}

class legalizer {
public:
  explicit legalizer(llvm::LLVMContext& context) : builder_(context), wide_(builder_) {}

  /// Operands must have been rewritten first, except those of phis. False if there is no way.
  bool rewrite(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    if (auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction)) {
      return rewrite_switch(*choice);
    }
    replaced_.push_back(&instruction);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      store_pieces(*store);
      return true;
    }
    if (!is_odd(&instruction)) {
      Value* value = legal_result(instruction);
      if (value != nullptr) {
        instruction.replaceAllUsesWith(value);
      }
      return value != nullptr;
    }
    const limbs result = odd_result(instruction);
    values_[&instruction] = result;
    return !result.empty();
  }

  void finish() {
    for (Instruction* old : replaced_) {
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(old)) {
        for (const auto [block, value] : llvm::zip(phi->blocks(), phi->incoming_values())) {
          for (const auto [part, limb] : llvm::zip(get(phi), get(value))) {
            llvm::cast<llvm::PHINode>(part)->addIncoming(limb, block);
          }
        }
      }
    }
    for (Instruction* old : replaced_) {
      old->dropAllReferences();
    }
    for (Instruction* old : replaced_) {
      old->eraseFromParent();
    }
  }

private:
  limbs get(Value* value) {
    if (!is_odd(value)) {
      return {builder_.CreateZExt(value, builder_.getInt64Ty())};
    }
    if (!llvm::isa<llvm::Constant>(value)) {
      return values_.lookup(value);
    }
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
    limbs parts;
    for (unsigned at = 0; at < width(value); at += limb_bits) {
      parts.push_back(builder_.getInt64(
          constant != nullptr ? constant->getValue().getRawData()[at / limb_bits] : 0));
    }
    return parts;
  }

  /// Calls `visit(offset, type, alignment)` for pieces of 8, 4, 2 and 1 bytes that cover `bits`.
  void for_each_piece(unsigned bits, llvm::Align alignment, auto visit) {
    const auto bytes = static_cast<unsigned>(llvm::divideCeil(bits, 8));
    for (unsigned offset = 0; offset < bytes;) {
      const unsigned size = std::min(llvm::bit_floor(bytes - offset), 8U);
      visit(offset, builder_.getIntNTy(size * 8), llvm::commonAlignment(alignment, offset));
      offset += size;
    }
  }

  Value* byte_at(Value* pointer, unsigned offset) {
    return builder_.CreateConstInBoundsGEP1_32(builder_.getInt8Ty(), pointer, offset);
  }

  limbs load_pieces(llvm::LoadInst& load) {
    limbs value = wide_.resize({}, width(&load));
    for_each_piece(width(&load), load.getAlign(), [&](unsigned at, llvm::Type* type, auto align) {
      Value* piece = builder_.CreateAlignedLoad(type, byte_at(load.getPointerOperand(), at), align);
      value[at / 8] =
          builder_.CreateOr(builder_.CreateShl(get(piece).front(), at % 8 * 8ULL), value[at / 8]);
    });
    return wide_.resize(value, width(&load));
  }

  void store_pieces(llvm::StoreInst& store) {
    const limbs value = get(store.getValueOperand());
    for_each_piece(width(store.getValueOperand()), store.getAlign(),
                   [&](unsigned at, llvm::Type* type, auto align) {
                     Value* piece = builder_.CreateLShr(value[at / 8], at % 8 * 8ULL);
                     builder_.CreateAlignedStore(builder_.CreateTrunc(piece, type),
                                                 byte_at(store.getPointerOperand(), at), align);
                   });
  }

  bool rewrite_switch(llvm::SwitchInst& choice) {
    const limbs condition = get(choice.getCondition());
    choice.setCondition(condition.front());
    for (auto& option : choice.cases()) {
      option.setValue(builder_.getInt64(option.getCaseValue()->getLimitedValue()));
    }
    return condition.size() == 1;
  }

  limbs converted(Instruction& cast) {
    Value* source = cast.getOperand(0);
    limbs value = get(source);
    if (llvm::isa<llvm::SExtInst>(cast)) {
      value = wide_.sign_extend(value, width(source), width(&cast));
    }
    return wide_.resize(value, width(&cast));
  }

  Value* legal_result(Instruction& instruction) {
    Value* first = instruction.getOperand(0);
    if (const auto* test = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) {
      return wide_.compare(test->getPredicate(), get(first), get(test->getOperand(1)),
                           width(first));
    }
    if (llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst>(instruction)) {
      return builder_.CreateTrunc(converted(instruction).front(), instruction.getType());
    }
    if (llvm::isa<llvm::UIToFPInst>(instruction) && width(first) < limb_bits) {
      return builder_.CreateUIToFP(get(first).front(), instruction.getType());
    }
    if (llvm::isa<llvm::SIToFPInst>(instruction) && width(first) < limb_bits) {
      return builder_.CreateSIToFP(wide_.sign_extend(get(first), width(first), limb_bits).front(),
                                   instruction.getType());
    }
    return nullptr;
  }

  limbs odd_result(Instruction& instruction) {
    const unsigned bits = width(&instruction);
    if (const auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(&instruction)) {
      return wide_.binary(operation->getOpcode(), get(operation->getOperand(0)),
                          get(operation->getOperand(1)), bits);
    }
    if (llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst>(instruction)) {
      return converted(instruction);
    }
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      return load_pieces(*load);
    }
    if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(&instruction)) {
      return wide_.select(choice->getCondition(), get(choice->getTrueValue()),
                          get(choice->getFalseValue()));
    }
    if (llvm::isa<llvm::FreezeInst>(instruction)) {
      limbs frozen = get(instruction.getOperand(0));
      for (Value*& limb : frozen) {
        limb = builder_.CreateFreeze(limb);
      }
      return wide_.resize(frozen, bits);
    }
    if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      return wide_.count_bits(call->getIntrinsicID(), get(call->getArgOperand(0)), bits);
    }
    if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction) && bits < limb_bits) {
      return wide_.resize({builder_.CreateFPToSI(instruction.getOperand(0), builder_.getInt64Ty())},
                          bits);
    }
    limbs parts;
    for (unsigned at = 0; at < bits && llvm::isa<llvm::PHINode>(instruction); at += limb_bits) {
      parts.push_back(builder_.CreatePHI(builder_.getInt64Ty(), instruction.getNumOperands()));
    }
    return parts;
  }

  llvm::IRBuilder<> builder_;
  limb_builder wide_;
  llvm::DenseMap<Value*, limbs> values_;
  std::vector<Instruction*> replaced_;
};

void expand_wide_divisions(llvm::Function& kernel) {
  for (llvm::BinaryOperator* operation : all_of_kind<llvm::BinaryOperator>(kernel)) {
    if (operation->isIntDivRem() && is_odd(operation) && width(operation) > limb_bits) {
      const unsigned opcode = operation->getOpcode();
      opcode == Instruction::UDiv || opcode == Instruction::SDiv ? llvm::expandDivision(operation)
                                                                 : llvm::expandRemainder(operation);
    }
  }
}

} // namespace

llvm::Error legalize_integers(compilation& work) {
  llvm::Function& kernel = work.kernel();
  if (llvm::none_of(llvm::instructions(kernel), involves_odd)) {
    return llvm::Error::success();
  }
  expand_wide_divisions(kernel);
  llvm::EliminateUnreachableBlocks(kernel);
  legalizer integers(work.context);
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&kernel)) {
    for (Instruction& instruction : *block) {
      if (involves_odd(instruction) && !integers.rewrite(instruction)) {
        return unsupported_kernel(llvm::Twine("it applies '") + instruction.getOpcodeName() +
                                  "' to an integer of a width that SPIR-V lacks, such as __int128");
      }
    }
  }
  integers.finish();
  return run_kernel_passes(work, "instsimplify,dce");
}

} // namespace kiln::jit
