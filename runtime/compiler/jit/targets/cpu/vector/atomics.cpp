// Combines the updates of all lanes into one, where they have the same address.
#include "jit/targets/cpu/vector/atomics.hpp"

#include "jit/targets/cpu/vector/replicate.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

/// How to apply all lanes' operands at once.
struct combination {
  Intrinsic::ID reduction;
  APInt (*identity)(unsigned bits);
};

std::optional<combination> combination_of(AtomicRMWInst::BinOp operation) {
  switch (operation) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
    return combination{Intrinsic::vector_reduce_add, APInt::getZero};
  case AtomicRMWInst::Or:
    return combination{Intrinsic::vector_reduce_or, APInt::getZero};
  case AtomicRMWInst::Xor:
    return combination{Intrinsic::vector_reduce_xor, APInt::getZero};
  case AtomicRMWInst::And:
    return combination{Intrinsic::vector_reduce_and, APInt::getAllOnes};
  case AtomicRMWInst::UMax:
    return combination{Intrinsic::vector_reduce_umax, APInt::getZero};
  case AtomicRMWInst::UMin:
    return combination{Intrinsic::vector_reduce_umin, APInt::getAllOnes};
  case AtomicRMWInst::Max:
    return combination{Intrinsic::vector_reduce_smax, APInt::getSignedMinValue};
  case AtomicRMWInst::Min:
    return combination{Intrinsic::vector_reduce_smin, APInt::getSignedMaxValue};
  default:
    return std::nullopt;
  }
}

/// Each lane's sum of the lanes before it.
Value* exclusive_sums(IRBuilderBase& builder, Value* values, unsigned count) {
  Value* sums = values;
  for (unsigned distance = 1; distance < count; distance *= 2) {
    Value* earlier = builder.CreateShuffleVector(Constant::getNullValue(values->getType()), sums,
                                                 createSequentialMask(count - distance, count, 0));
    sums = builder.CreateAdd(sums, earlier);
  }
  return builder.CreateSub(sums, values);
}

/// Adds the lanes in order, as separate atomic operations would, with one exchange.
void add_in_order(IRBuilderBase& builder, const AtomicRMWInst& atomic, Value* address,
                  Value* values) {
  Type* bits = builder.getIntNTy(atomic.getType()->getPrimitiveSizeInBits());
  LoadInst* initial = builder.CreateAlignedLoad(bits, address, atomic.getAlign());
  initial->setAtomic(AtomicOrdering::Monotonic, atomic.getSyncScopeID());
  Function* function = initial->getFunction();
  auto* attempt = BasicBlock::Create(builder.getContext(), "attempt", function);
  auto* added = BasicBlock::Create(builder.getContext(), "added", function);
  builder.CreateBr(attempt);

  IRBuilder<> loop(attempt);
  PHINode* seen = loop.CreatePHI(bits, 2);
  Value* sum = loop.CreateFAddReduce(loop.CreateBitCast(seen, atomic.getType()), values);
  Value* outcome = loop.CreateAtomicCmpXchg(
      address, seen, loop.CreateBitCast(sum, bits), atomic.getAlign(), atomic.getOrdering(),
      AtomicCmpXchgInst::getStrongestFailureOrdering(atomic.getOrdering()),
      atomic.getSyncScopeID());
  seen->addIncoming(initial, initial->getParent());
  seen->addIncoming(loop.CreateExtractValue(outcome, 0), attempt);
  loop.CreateCondBr(loop.CreateExtractValue(outcome, 1), added, attempt);
  builder.SetInsertPoint(added);
}

} // namespace

Value* widen_atomic(lane_values& values, AtomicRMWInst& atomic) {
  lane_builder& builder = values.builder();
  const shape_analysis& shapes = values.shapes();
  if (!shapes[atomic.getPointerOperand()].is_uniform() || atomic.isVolatile()) {
    return replicate(values, atomic);
  }
  Value* address = values.scalar(atomic.getPointerOperand());
  const AtomicRMWInst::BinOp operation = atomic.getOperation();
  if ((operation == AtomicRMWInst::FAdd || operation == AtomicRMWInst::FSub) &&
      atomic.use_empty()) {
    Value* terms = values.vector(atomic.getValOperand());
    terms = operation == AtomicRMWInst::FSub ? builder.CreateFNeg(terms) : terms;
    add_in_order(builder, atomic, address,
                 builder.blend(builder.mask, terms, ConstantFP::getNegativeZero(terms->getType())));
    return nullptr;
  }
  const auto combined = combination_of(operation);
  if (!combined || (!atomic.use_empty() && combined->reduction != Intrinsic::vector_reduce_add)) {
    return replicate(values, atomic);
  }
  Value* terms = values.vector(atomic.getValOperand());
  const APInt identity = combined->identity(atomic.getType()->getIntegerBitWidth());
  terms = builder.blend(builder.mask, terms, ConstantInt::get(terms->getType(), identity));
  Value* before = builder.insert_copy(
      atomic, {address, builder.CreateUnaryIntrinsic(combined->reduction, terms)});
  if (atomic.use_empty()) {
    return nullptr;
  }
  Value* sums = exclusive_sums(builder, terms, builder.lanes().lanes());
  return builder.CreateBinOp(operation == AtomicRMWInst::Add ? Instruction::Add : Instruction::Sub,
                             builder.splat(before, builder.lanes().lanes()), sums);
}

} // namespace kiln::jit::cpu
