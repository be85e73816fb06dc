// Lowers a kernel's ids to the hardware's, and guards range kernels.
#include "jit/targets/opencl/opencl.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit {
namespace {

using program::launch_block;

llvm::Value* on_axis(compilation& work, std::size_t member, unsigned axis) {
  return launch_value(work, member + axis * sizeof(std::uint64_t));
}

void guard_range(compilation& work) {
  llvm::Instruction* start = kernel_start(work);
  llvm::IRBuilder<> builder(start);
  llvm::Value* is_outside = builder.getFalse();
  for (int axis = 0; axis < work.job.dimensions; ++axis) {
    llvm::Value* size = on_axis(work, offsetof(launch_block, global_size), axis);
    is_outside = builder.CreateOr(
        builder.CreateICmpUGE(work_item_id(work, builder, "global_id", axis), size), is_outside);
  }
  llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(is_outside, start, true);
  llvm::IRBuilder<>(end).CreateRetVoid();
  end->eraseFromParent();
}

llvm::Value* group_id(compilation& work, llvm::IRBuilder<>& builder, const hardware_ids& hardware,
                      unsigned axis) {
  if (!work.job.geometry.linear_groups) {
    return hardware.group_id(builder, axis);
  }
  llvm::Value* id = hardware.group_id(builder, 0);
  for (unsigned faster = 0; faster < axis; ++faster) {
    id = builder.CreateUDiv(id, on_axis(work, offsetof(launch_block, group_count), faster));
  }
  llvm::Value* count = on_axis(work, offsetof(launch_block, group_count), axis);
  return builder.CreateURem(id, count);
}

/// PTX has no global id, and PoCL 7.1's can be stale (tests/drivers/stale_global_id.cl).
llvm::Value* global_id(compilation& work, llvm::IRBuilder<>& builder, const hardware_ids& hardware,
                       unsigned axis) {
  llvm::Value* group = group_id(work, builder, hardware, axis);
  llvm::Value* size = on_axis(work, offsetof(launch_block, local_size), axis);
  // A narrow sum is cheaper on a GPU.
  llvm::Type* type = work.job.geometry.small_indices ? builder.getInt32Ty() : builder.getInt64Ty();
  llvm::Value* first = builder.CreateMul(builder.CreateTrunc(group, type),
                                         builder.CreateTrunc(size, type), "", true, true);
  llvm::Value* id = builder.CreateAdd(
      first, builder.CreateTrunc(hardware.local_id(builder, axis), type), "", true, true);
  return builder.CreateZExt(id, builder.getInt64Ty(), "", true);
}

} // namespace

void lower_ids(compilation& work, const hardware_ids& hardware) {
  if (work.job.kind == abi::launch_kind::range && !work.job.geometry.whole_groups) {
    guard_range(work);
  }
  lower_calls(work, "__kiln_device_global_id", [&](auto& builder, const llvm::CallInst& call) {
    return global_id(work, builder, hardware, constant_argument(call, 0));
  });
  lower_calls(work, "__kiln_device_group_id", [&](auto& builder, const llvm::CallInst& call) {
    return group_id(work, builder, hardware, constant_argument(call, 0));
  });
  lower_calls(work, "__kiln_device_local_id", [&](auto& builder, const llvm::CallInst& call) {
    return hardware.local_id(builder, constant_argument(call, 0));
  });
}

} // namespace kiln::jit
