// Lowers the places where a kernel can fail to a few stores of integers.
#include "jit/common/failures.hpp"

#include "jit/common/call_chain.hpp"
#include "jit/common/stages.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::jit {
namespace {

using program::failure_record;

constexpr llvm::StringLiteral fail_function = "kiln.fail";
constexpr llvm::StringLiteral failure_mark = "kiln.failed";
constexpr unsigned value_count = std::tuple_size_v<decltype(failure_record::values)>;

/// The first work-item to swap its site into the record fills in the rest.
void write_record(compilation& work, llvm::IRBuilder<>& builder, llvm::Value* address,
                  llvm::ArrayRef<llvm::PHINode*> arguments) {
  llvm::Value* record = builder.CreateIntToPtr(address, builder.getPtrTy());
  const auto relaxed = llvm::AtomicOrdering::Monotonic;
  llvm::Value* swap = builder.CreateAtomicCmpXchg(record, builder.getInt32(0), arguments[0],
                                                  llvm::Align(4), relaxed, relaxed);
  auto* first = llvm::BasicBlock::Create(work.context, "first_failure", &work.kernel());
  auto* leave = llvm::BasicBlock::Create(work.context, "leave", &work.kernel());
  builder.CreateCondBr(builder.CreateExtractValue(swap, 1), first, leave);

  builder.SetInsertPoint(first);
  const auto store = [&](llvm::Value* value, std::size_t member, unsigned index) {
    builder.CreateStore(value, builder.CreateConstInBoundsGEP1_64(
                                   builder.getInt8Ty(), record, member + index * sizeof(uint64_t)));
  };
  for (int axis = 0; axis < work.job.dimensions; ++axis) {
    store(work_item_id(work, builder, "global_id", axis), offsetof(failure_record, global_id),
          axis);
  }
  for (unsigned index = 0; index < value_count; ++index) {
    store(arguments[index + 1], offsetof(failure_record, values), index);
  }
  builder.CreateBr(leave);
  builder.SetInsertPoint(leave);
  builder.CreateRetVoid()->setMetadata(failure_mark, llvm::MDNode::get(work.context, {}));
}

} // namespace

void fail_at(compilation& work, llvm::Instruction& place, const std::string& message,
             llvm::ArrayRef<llvm::Value*> values) {
  std::vector<std::string>& sites = work.artifact.failure_sites;
  sites.push_back(message + inlined_stack(place));

  llvm::IRBuilder<> builder(&place);
  llvm::FunctionCallee callee =
      work.module->getOrInsertFunction(fail_function, builder.getVoidTy(), builder.getInt32Ty(),
                                       builder.getInt64Ty(), builder.getInt64Ty());
  auto& function = *llvm::cast<llvm::Function>(callee.getCallee());
  function.setDoesNotReturn();
  function.setDoesNotThrow();
  // Sites stay apart, so that each call's number remains a constant.
  function.addFnAttr(llvm::Attribute::NoMerge);
  function.addFnAttr(llvm::Attribute::Cold);
  llvm::SmallVector<llvm::Value*> arguments{builder.getInt32(sites.size() - 1)};
  llvm::append_range(arguments, values);
  arguments.resize(1 + value_count, builder.getInt64(0));
  builder.CreateCall(callee, arguments);
  llvm::changeToUnreachable(&place);
}

bool follows_failure(const llvm::ReturnInst& end) { return end.hasMetadata(failure_mark); }

llvm::Error lower_failures(compilation& work) {
  const std::vector<std::string> sites = std::exchange(work.artifact.failure_sites, {});
  const llvm::SmallVector<llvm::CallInst*> calls = calls_to(work, fail_function);
  if (calls.empty()) {
    return llvm::Error::success();
  }
  llvm::Value* address = launch_value(work, offsetof(program::launch_block, failure));
  auto* failed = llvm::BasicBlock::Create(work.context, "failed", &work.kernel());
  llvm::IRBuilder<> builder(failed);
  llvm::SmallVector<llvm::PHINode*> arguments;
  for (const llvm::Value* argument : calls.front()->args()) {
    arguments.push_back(builder.CreatePHI(argument->getType(), calls.size()));
  }
  write_record(work, builder, address, arguments);

  llvm::MapVector<std::uint64_t, std::uint32_t> live_sites;
  for (llvm::CallInst* call : llvm::reverse(calls)) {
    const auto [site, is_new] =
        live_sites.insert({constant_argument(*call, 0), live_sites.size() + 1});
    if (is_new) {
      work.artifact.failure_sites.push_back(sites[site->first]);
    }
    call->setArgOperand(0, builder.getInt32(site->second));
    llvm::BasicBlock* block = call->getParent();
    for (const auto [phi, value] : llvm::zip(arguments, call->args())) {
      phi->addIncoming(value, block);
    }
    llvm::changeToUnreachable(call);
    block->getTerminator()->eraseFromParent();
    llvm::BranchInst::Create(failed, block);
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
