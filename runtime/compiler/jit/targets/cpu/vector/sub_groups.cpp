// Turns a shuffle into moves between lanes, and a ballot into the bits of a mask.
#include "jit/targets/cpu/vector/sub_groups.hpp"

#include "jit/targets/cpu/machine.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

/// The fewest lanes of 32 bits that a processor's instruction permutes.
constexpr unsigned narrowest_permutation = 8;

/// Lane `i` of the result is lane `sources[i]` of `words`. Each register of the result picks from
/// each of `words` in turn.
Value* permute_words(lane_builder& builder, Value* words, Value* sources, unsigned register_lanes) {
  const unsigned lanes = builder.lanes().width;
  const unsigned width = std::min(lanes, register_lanes);
  const auto part = [&](Value* whole, unsigned first) {
    return builder.CreateShuffleVector(whole, createSequentialMask(first, width, 0));
  };
  const Intrinsic::ID permute = width == narrowest_permutation
                                    ? Intrinsic::ID{Intrinsic::x86_avx2_permd}
                                    : Intrinsic::ID{Intrinsic::x86_avx512_permvar_si_512};
  value_list results;
  for (unsigned first = 0; first < lanes; first += width) {
    Value* wanted = part(sources, first);
    Value* result = builder.CreateIntrinsic(permute, {}, {part(words, 0), wanted});
    for (unsigned from = width; from < lanes; from += width) {
      result = builder.CreateSelect(
          builder.CreateICmpSGT(wanted, ConstantInt::get(wanted->getType(), from - 1)),
          builder.CreateIntrinsic(permute, {}, {part(words, from), wanted}), result);
    }
    results.push_back(result);
  }
  return builder.join(results);
}

Value* permute(lane_builder& builder, Value* offered, Value* sources, unsigned register_lanes) {
  const auto half = [&](Value* wide) {
    Value* words = builder.CreateTrunc(wide, sources->getType());
    return builder.CreateZExt(permute_words(builder, words, sources, register_lanes),
                              offered->getType());
  };
  Value* low = half(offered);
  return offered->getType()->getScalarSizeInBits() == 32
             ? low
             : builder.CreateOr(low, builder.CreateShl(half(builder.CreateLShr(offered, 32)), 32));
}

} // namespace

void emit_collective(lane_values& values, CallInst& call) {
  lane_builder& builder = values.builder();
  const shape_analysis& shapes = values.shapes();
  const collective kind = collective_of(call);
  if (kind == collective::sub_group_barrier) {
    return;
  }
  Value* value = call.getArgOperand(0);
  if (kind == collective::ballot) {
    Value* votes =
        builder.CreateLogicalAnd(builder.explicit_mask(builder.mask), values.vector(value));
    values.set_bases(&call, {builder.mask_bits(votes)});
    return;
  }
  if (shapes[value].is_uniform()) {
    Value* same = values.scalar(value);
    values.set_bases(&call, {same});
    return;
  }
  // Any lane may be asked for, including one that holds poison.
  Value* offered = builder.CreateFreeze(values.vector(value));
  Value* sources =
      builder.CreateAnd(values.operand(call.getArgOperand(1)), builder.lanes().width - 1);
  if (shapes[&call].is_uniform()) {
    values.set_bases(&call, {builder.CreateExtractElement(offered, sources)});
    return;
  }
  if (const auto* fixed = dyn_cast<ConstantDataVector>(sources)) {
    SmallVector<int> picks;
    ShuffleVectorInst::getShuffleMask(fixed, picks);
    values.set_vector(&call, builder.CreateShuffleVector(offered, picks));
    return;
  }
  // LLVM would take each lane through memory, in a block that is slow to compile too.
  if (const vector_unit unit = vector_unit_of(values.work());
      unit.has_permutation && builder.lanes().width >= narrowest_permutation &&
      !isa<Constant>(sources)) {
    values.set_vector(&call,
                      permute(builder, offered, builder.CreateFreeze(sources), unit.bytes / 4));
    return;
  }
  Value* result = PoisonValue::get(offered->getType());
  for (unsigned index = 0; index < builder.lanes().width; ++index) {
    Value* source = builder.CreateExtractElement(sources, index);
    result =
        builder.CreateInsertElement(result, builder.CreateExtractElement(offered, source), index);
  }
  values.set_vector(&call, result);
}

} // namespace kiln::jit::cpu
