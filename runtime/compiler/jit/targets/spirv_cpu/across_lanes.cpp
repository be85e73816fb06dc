// Rewrites the vector operations that mix lanes, and those on addresses, as ones that SPIR-V has.
#include "jit/targets/spirv/spirv.hpp"
#include "jit/targets/spirv_cpu/spirv_cpu.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/TargetFolder.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace kiln::jit {
namespace {

using builder_type = llvm::IRBuilder<>;
using llvm::Value;

/// As many Booleans as fit in an integer, a byte each.
constexpr unsigned lanes_in_a_word = 8;

unsigned lane_count(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? vector->getNumElements() : 1;
}

Value* some_lanes(builder_type& builder, Value* whole, unsigned first, unsigned count) {
  return builder.CreateShuffleVector(whole, llvm::createSequentialMask(first, count, 0));
}

Value* as_bytes_of_a_word(builder_type& builder, Value* mask) {
  return builder.CreateBitCast(builder.CreateZExt(mask, mask->getType()->getWithNewBitWidth(8)),
                               builder.getIntNTy(8 * lane_count(mask->getType())));
}

/// The driver's LLVM turns this form back into a test of the mask's bits.
Value* any_lane(builder_type& builder, Value* mask) {
  for (unsigned count = lane_count(mask->getType()); count > lanes_in_a_word; count /= 2) {
    Value* low = some_lanes(builder, mask, 0, count / 2);
    mask = builder.CreateOr(low, some_lanes(builder, mask, count / 2, count / 2));
  }
  return builder.CreateIsNotNull(as_bytes_of_a_word(builder, mask));
}

/// Null if the call is no reduction.
Value* reduce(builder_type& builder, llvm::IntrinsicInst& call) {
  namespace intrinsic = llvm::Intrinsic;
  const intrinsic::ID id = call.getIntrinsicID();
  if (!intrinsic::getBaseName(id).starts_with("llvm.vector.reduce.")) {
    return nullptr;
  }
  Value* lanes = call.getArgOperand(call.arg_size() - 1);
  const unsigned count = lane_count(lanes->getType());
  if (call.getType()->isIntegerTy(1) && count > 1 && llvm::isPowerOf2_32(count)) {
    if (id == intrinsic::vector_reduce_or) {
      return any_lane(builder, lanes);
    }
    if (id == intrinsic::vector_reduce_and) {
      return builder.CreateNot(any_lane(builder, builder.CreateNot(lanes)));
    }
  }
  // In order, which a floating-point sum needs. That also has a first term of its own.
  const unsigned opcode = llvm::getArithmeticReductionInstruction(id);
  Value* result = call.arg_size() == 2 ? call.getArgOperand(0) : nullptr;
  for (unsigned index = 0; index < count; ++index) {
    Value* next = builder.CreateExtractElement(lanes, index);
    if (result == nullptr) {
      result = next;
    } else if (llvm::Instruction::isBinaryOp(opcode)) {
      result = builder.CreateBinOp(static_cast<llvm::Instruction::BinaryOps>(opcode), result, next);
    } else {
      result = builder.CreateBinaryIntrinsic(llvm::getMinMaxReductionIntrinsicOp(id), result, next);
    }
  }
  return result;
}

/// The product has the lowest bit of each byte in its highest byte.
Value* mask_to_bits(builder_type& builder, Value* mask, llvm::Type* bits) {
  Value* result = llvm::Constant::getNullValue(bits);
  for (unsigned first = 0; first < lane_count(mask->getType()); first += lanes_in_a_word) {
    Value* bytes = as_bytes_of_a_word(builder, some_lanes(builder, mask, first, lanes_in_a_word));
    Value* packed =
        builder.CreateLShr(builder.CreateMul(bytes, builder.getInt64(0x0102040810204080)), 56);
    result =
        builder.CreateOr(builder.CreateShl(builder.CreateZExtOrTrunc(packed, bits), first), result);
  }
  return result;
}

void lower_bitcast(llvm::BitCastInst& cast) {
  llvm::Type* from = cast.getSrcTy();
  llvm::Type* to = cast.getDestTy();
  if (from->isVectorTy() == to->isVectorTy() && lane_count(from) == lane_count(to)) {
    return;
  }
  if (from->isIntOrIntVectorTy(1) && to->isIntegerTy() && lane_count(from) % lanes_in_a_word == 0) {
    builder_type builder(&cast);
    replace_call(&cast, mask_to_bits(builder, cast.getOperand(0), to));
  } else {
    split_bitcast(cast);
  }
}

void lower_addresses(llvm::GetElementPtrInst& addresses) {
  llvm::IRBuilder builder(addresses.getContext(), llvm::TargetFolder(addresses.getDataLayout()));
  builder.SetInsertPoint(&addresses);
  Value* offsets = llvm::emitGEPOffset(&builder, addresses.getDataLayout(), &addresses, true);
  Value* bases = addresses.getPointerOperand();
  if (!bases->getType()->isVectorTy()) {
    bases = builder.CreateVectorSplat(lane_count(addresses.getType()), bases);
  }
  Value* sums = builder.CreateAdd(builder.CreatePtrToInt(bases, offsets->getType()), offsets);
  replace_call(&addresses, builder.CreateIntToPtr(sums, addresses.getType()));
}

/// A constant expression whose value is a vector, such as the lanes' addresses in private memory,
/// becomes instructions.
void expand_vector_constants(llvm::Function& kernel) {
  llvm::SetVector<llvm::Constant*> reached;
  const auto add_operands = [&](llvm::User& user) {
    for (Value* operand : user.operand_values()) {
      if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(operand)) {
        reached.insert(llvm::cast<llvm::Constant>(operand));
      }
    }
  };
  llvm::for_each(llvm::instructions(kernel), add_operands);
  for (std::size_t index = 0; index < reached.size(); ++index) { // NOLINT(modernize-loop-convert)
    add_operands(*reached[index]);
  }
  reached.remove_if([](const llvm::Constant* value) {
    return !llvm::isa<llvm::ConstantExpr>(value) || !value->getType()->isVectorTy();
  });
  llvm::convertUsersOfConstantsToInstructions(reached.getArrayRef(), &kernel, false, true);
}

} // namespace

llvm::Error lower_across_lanes(compilation& work) {
  const llvm::SmallVector<llvm::Constant*> globals(
      llvm::make_pointer_range(work.module->globals()));
  llvm::convertUsersOfConstantsToInstructions(globals);
  expand_vector_constants(work.kernel());
  for (llvm::Instruction* instruction : all_of_kind(work.kernel())) {
    if (auto* cast = llvm::dyn_cast<llvm::BitCastInst>(instruction)) {
      lower_bitcast(*cast);
    } else if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(instruction)) {
      builder_type builder(call);
      if (Value* result = reduce(builder, *call)) {
        replace_call(call, result);
      }
    } else if (llvm::isa<llvm::GetElementPtrInst>(instruction) &&
               instruction->getType()->isVectorTy()) {
      lower_addresses(llvm::cast<llvm::GetElementPtrInst>(*instruction));
    }
  }
  // The builder has folded some of what it made of a global's address.
  llvm::convertUsersOfConstantsToInstructions(globals);
  return llvm::Error::success();
}

} // namespace kiln::jit
