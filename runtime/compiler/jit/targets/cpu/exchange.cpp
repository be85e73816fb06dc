// Has each item store its value, wait for its sub-group, and read the others'.
#include "jit/targets/cpu/exchange.hpp"

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

Value* group_size(Function& item) {
  IRBuilder<> builder(&*item.getEntryBlock().getFirstInsertionPt());
  return builder.CreateMul(builder.CreateMul(argument(item, item_argument::size_x),
                                             argument(item, item_argument::size_y)),
                           argument(item, item_argument::size_z));
}

} // namespace

void exchange_through_memory(Function& item, private_memory& memory, unsigned sub_group_size) {
  Value* items = group_size(item);
  constexpr std::uint64_t word = sizeof(std::uint64_t);
  const std::uint64_t values = memory.reserve(word, Align(word));
  // A vote is zero except while it is cast, so that an item which has returned casts none.
  const std::uint64_t votes = memory.reserve(word, Align(word));
  IRBuilder<> start(&*item.getEntryBlock().getFirstInsertionPt());
  start.CreateStore(start.getInt64(0), memory.address(start, votes, word));
  const FunctionCallee wait = item.getParent()->getOrInsertFunction(
      "__kiln_device_sub_group_barrier", Type::getVoidTy(item.getContext()));
  for (CallInst* call : find_collectives(item)) {
    const collective kind = collective_of(*call);
    if (kind != collective::shuffle && kind != collective::ballot) {
      continue;
    }
    IRBuilder<> builder(call);
    Type* type = builder.getInt64Ty();
    Value* mine = memory.address(builder, kind == collective::ballot ? votes : values, word);
    builder.CreateStore(builder.CreateZExt(call->getArgOperand(0), type), mine);
    builder.CreateCall(wait);

    Value* id = argument(item, item_argument::item);
    Value* lane = builder.CreateAnd(id, sub_group_size - 1);
    const auto read = [&](Value* other) {
      return builder.CreateLoad(type,
                                builder.CreateGEP(type, mine, builder.CreateSub(other, lane)));
    };
    Value* result = builder.getInt64(0);
    if (kind == collective::shuffle) {
      result = read(
          builder.CreateAnd(builder.CreateZExt(call->getArgOperand(1), type), sub_group_size - 1));
    } else {
      Value* present = builder.CreateSub(items, builder.CreateSub(id, lane));
      for (unsigned other = 0; other < sub_group_size; ++other) {
        Value* index = builder.getInt64(other);
        result = builder.CreateSelect(
            builder.CreateICmpULT(index, present),
            builder.CreateOr(result, builder.CreateShl(read(index), other)), result);
      }
    }
    call->replaceAllUsesWith(builder.CreateTrunc(result, call->getType()));
    builder.CreateCall(wait);
    if (kind == collective::ballot) {
      builder.CreateStore(builder.getInt64(0), mine);
    }
    call->eraseFromParent();
  }
}

} // namespace kiln::jit::cpu
