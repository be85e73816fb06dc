// Builds a loop, or only its body where one iteration is certain.
#include "jit/targets/cpu/loop_builder.hpp"

namespace kiln::jit::cpu {

using namespace llvm;

loop_builder::loop_builder(Function& function, bool may_be_vectorized)
    : IRBuilder(function.getContext()), function_(function), may_be_vectorized_(may_be_vectorized) {
  SetInsertPoint(new_block("entry"));
}

BasicBlock* loop_builder::new_block(const Twine& name) {
  return BasicBlock::Create(getContext(), name, &function_);
}

Value* loop_builder::lesser(Value* a, Value* b) {
  return CreateBinaryIntrinsic(Intrinsic::umin, a, b);
}

void loop_builder::loop(interval range, std::uint64_t step, function_ref<void(Value*)> body) {
  const auto* begin = dyn_cast<ConstantInt>(range.begin);
  const auto* end = dyn_cast<ConstantInt>(range.end);
  if (begin != nullptr && end != nullptr && begin->getZExtValue() + step >= end->getZExtValue()) {
    body(range.begin);
    return;
  }
  BasicBlock* before = GetInsertBlock();
  BasicBlock* header = new_block("loop");
  CreateBr(header);
  SetInsertPoint(header);
  PHINode* index = CreatePHI(getInt64Ty(), 2);
  index->addIncoming(range.begin, before);
  body(index);
  Value* next = CreateAdd(index, getInt64(step), "", true, true);
  index->addIncoming(next, GetInsertBlock());
  BasicBlock* after = new_block("done");
  Metadata* hint =
      MDNode::get(getContext(), MDString::get(getContext(), "llvm.loop.disable_nonforced"));
  MDNode* id = MDNode::getDistinct(getContext(), {nullptr, hint});
  id->replaceOperandWith(0, id);
  CreateCondBr(CreateICmpULT(next, range.end), header, after)
      ->setMetadata(LLVMContext::MD_loop, may_be_vectorized_ ? nullptr : id);
  SetInsertPoint(after);
}

} // namespace kiln::jit::cpu
