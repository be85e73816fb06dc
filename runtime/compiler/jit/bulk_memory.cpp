// Turns a copy or a fill of known length into loads and stores.
#include "jit/bulk_memory.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit {

using namespace llvm;

SmallVector<MemIntrinsic*> fixed_bulk_operations(Function& function) {
  SmallVector<MemIntrinsic*> calls;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<MemIntrinsic>(&instruction);
    if (call != nullptr && !call->isVolatile() && isa<ConstantInt>(call->getLength())) {
      calls.push_back(call);
    }
  }
  return calls;
}

std::uint64_t byte_count(const MemIntrinsic& call) {
  return cast<ConstantInt>(call.getLength())->getZExtValue();
}

std::uint64_t widest_piece(const MemIntrinsic& call) {
  Align alignment = call.getDestAlign().valueOrOne();
  if (const auto* copy = dyn_cast<MemTransferInst>(&call)) {
    alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
  }
  return MinAlign(byte_count(call) | alignment.value(), sizeof(std::uint64_t));
}

void expand_in_pieces(MemIntrinsic& call, std::uint64_t piece, bool as_loop) {
  const auto* copy = dyn_cast<MemTransferInst>(&call);
  const std::uint64_t count = byte_count(call) / piece;
  IRBuilder<> builder(&call);
  IntegerType* type = builder.getIntNTy(piece * 8);
  const auto read = [&](Value* index) -> Value* {
    if (copy != nullptr) {
      return builder.CreateAlignedLoad(type, builder.CreateGEP(type, copy->getRawSource(), index),
                                       Align(piece));
    }
    return builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(call).getValue(), type),
                             builder.getInt(APInt::getSplat(piece * 8, APInt(8, 1))));
  };
  const auto write = [&](Value* index, Value* value) {
    builder.CreateAlignedStore(value, builder.CreateGEP(type, call.getRawDest(), index),
                               Align(piece));
  };
  if (as_loop) {
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), &call);
    builder.SetInsertPoint(body);
    write(index, read(index));
  } else {
    SmallVector<Value*> values;
    for (std::uint64_t i = 0; i < count; ++i) {
      values.push_back(read(builder.getInt64(i)));
    }
    for (std::uint64_t i = 0; i < count; ++i) {
      write(builder.getInt64(i), values[i]);
    }
  }
  call.eraseFromParent();
}

} // namespace kiln::jit
