// Answers a kernel's questions about its launch.
#include "jit/common/exact_folding.hpp"
#include "jit/common/stages.hpp"
#include "jit/kernel_ir.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <llvm/IR/InstIterator.h>

namespace kiln::jit {
namespace {

using program::launch_block;

/// The axis is a constant everywhere but in a loop over dimensions that is not yet unrolled.
llvm::Value* for_axis(llvm::IRBuilder<>& builder, llvm::CallInst& call,
                      llvm::function_ref<llvm::Value*(unsigned)> value_on) {
  llvm::Value* axis = call.getArgOperand(0);
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(axis)) {
    return value_on(constant->getLimitedValue(2));
  }
  llvm::Value* chosen = value_on(2);
  for (const unsigned candidate : {1, 0}) {
    llvm::Value* value = value_on(candidate);
    chosen = builder.CreateSelect(builder.CreateICmpEQ(axis, builder.getInt32(candidate)), value,
                                  chosen);
  }
  return chosen;
}

llvm::Value* in_local_memory(compilation& work, llvm::IRBuilder<>& builder, llvm::Value* offset) {
  llvm::Value* start = builder.CreateCall(
      work.module->getOrInsertFunction("__kiln_device_local_memory", builder.getPtrTy()));
  return builder.CreateInBoundsPtrAdd(start, offset);
}

llvm::Error lower_scratch(compilation& work) {
  constexpr llvm::StringLiteral name = "__kiln_device_group_scratch";
  for (const llvm::CallInst* call : calls_to(work, name)) {
    if (!llvm::isa<llvm::ConstantInt>(call->getArgOperand(0))) {
      return llvm::createStringError("a group algorithm's scratch size is not a constant");
    }
    work.artifact.scratch_bytes =
        std::max<std::uint32_t>(work.artifact.scratch_bytes, constant_argument(*call, 0));
  }
  lower_calls(work, name, [&](llvm::IRBuilder<>& builder, llvm::CallInst&) {
    llvm::Value* offset = launch_value(work, offsetof(launch_block, local_bytes));
    if (const std::uint64_t objects = work.artifact.local_object_bytes; objects != 0) {
      offset = builder.CreateNUWAdd(offset, builder.getInt64(objects));
    }
    return in_local_memory(work, builder, offset);
  });
  return llvm::Error::success();
}

void describe_local_memory(compilation& work) {
  if (llvm::Function* start = work.module->getFunction("__kiln_device_local_memory")) {
    start->setDoesNotAccessMemory();
    start->setDoesNotThrow();
    start->setWillReturn();
    start->setSpeculatable();
    start->addRetAttr(
        llvm::Attribute::getWithAlignment(work.context, llvm::Align(abi::local_memory_alignment)));
  }
}

/// Libraries ask for the nd_item in any kernel. Without an nd_range, each work-item is a group.
void make_groups_of_one(compilation& work) {
  const auto answer = [&](const char* question, std::uint64_t value) {
    lower_calls(work, question, [=](llvm::IRBuilder<>& builder, llvm::CallInst&) {
      return builder.getInt64(value);
    });
  };
  const auto redirect = [&](const char* question, const char* same) {
    for (llvm::CallInst* call : calls_to(work, question)) {
      call->setCalledFunction(work.module->getOrInsertFunction(same, call->getFunctionType()));
    }
  };
  answer("__kiln_device_local_id", 0);
  answer("__kiln_device_local_size", 1);
  redirect("__kiln_device_group_id", "__kiln_device_global_id");
  redirect("__kiln_device_group_count", "__kiln_device_global_size");
}

/// The last group along an axis has what is left. Programs take its size both for that and for the
/// others', so either answer could be wrong, and validation refuses a kernel that still asks.
void derive_partial_groups(compilation& work) {
  const auto derive = [&](const char* question, const auto& from_place) {
    lower_calls(work, question, [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
      const auto ask = [&](const char* other) -> llvm::Value* {
        return builder.CreateCall(work.module->getOrInsertFunction(other, call.getFunctionType()),
                                  call.getArgOperand(0));
      };
      llvm::Value* size = for_axis(builder, call, [&](unsigned axis) {
        return builder.getInt64(work.job.geometry.partial_group[axis]);
      });
      llvm::Value* id = ask("__kiln_device_global_id");
      return from_place(builder, id, ask("__kiln_device_global_size"), size);
    });
  };
  derive("__kiln_device_local_id",
         [](auto& builder, auto* id, auto*, auto* size) { return builder.CreateURem(id, size); });
  derive("__kiln_device_group_id",
         [](auto& builder, auto* id, auto*, auto* size) { return builder.CreateUDiv(id, size); });
  derive("__kiln_device_group_count", [](auto& builder, auto*, auto* extent, auto* size) {
    llvm::Value* slack = builder.CreateSub(size, builder.getInt64(1));
    return builder.CreateUDiv(builder.CreateAdd(extent, slack), size);
  });
  if (llvm::Function* size = work.module->getFunction("__kiln_device_local_size")) {
    size->setName("__kiln_device_partial_group_size");
  }
  // A group's work-items may now run on different threads.
  for (llvm::Instruction& instruction : llvm::instructions(work.kernel())) {
    if (auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
      fence->setSyncScopeID(llvm::SyncScope::System);
    }
  }
}

} // namespace

llvm::Error lower_geometry(compilation& work) {
  if (work.job.geometry.has_partial_groups()) {
    derive_partial_groups(work);
  } else if (work.job.kind != abi::launch_kind::nd_range) {
    make_groups_of_one(work);
  }
  // The group's size is a constant in only some variants of the kernel.
  disguise_exponents_from(work, calls_to(work, "__kiln_device_local_size"));
  for (const char* name : {"global_id", "local_id", "group_id"}) {
    lower_calls(work, std::string("__kiln_device_") + name,
                [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
                  return for_axis(builder, call, [&](unsigned axis) {
                    return work_item_id(work, builder, name, axis);
                  });
                });
  }
  const std::pair<const char*, std::size_t> members[] = {
      {"__kiln_device_global_size", offsetof(launch_block, global_size)},
      {"__kiln_device_global_offset", offsetof(launch_block, global_offset)},
      {"__kiln_device_local_size", offsetof(launch_block, local_size)},
      {"__kiln_device_group_count", offsetof(launch_block, group_count)}};
  for (const auto& [name, member] : members) {
    lower_calls(work, name, [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
      return for_axis(builder, call, [&](unsigned axis) {
        return launch_value(work, member + axis * sizeof(std::uint64_t));
      });
    });
  }
  lower_calls(work, "__kiln_device_local_array",
              [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
                return in_local_memory(work, builder, call.getArgOperand(0));
              });
  if (llvm::Error error = lower_scratch(work)) {
    return error;
  }
  describe_local_memory(work);
  return llvm::Error::success();
}

} // namespace kiln::jit
