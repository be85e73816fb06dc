// Lowers Kiln's device intrinsics to OpenCL's built-in functions, as the translator spells them.
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/spirv/spirv.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <llvm/IR/DebugInfo.h>

namespace kiln::jit {
namespace {

using builder_type = llvm::IRBuilder<>;

llvm::CallInst* call_builtin(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::Type* result,
                             unsigned argument) {
  llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, result, builder.getInt32Ty());
  llvm::cast<llvm::Function>(callee.getCallee())->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  llvm::CallInst* call = builder.CreateCall(callee, builder.getInt32(argument));
  call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  return call;
}

constexpr hardware_ids opencl_ids{create_opencl_local_id, create_opencl_group_id};

void lower_group_operations(compilation& work) {
  lower_calls(work, "__kiln_device_barrier", [](builder_type& builder, llvm::CallInst&) {
    return create_opencl_barrier(builder);
  });
  for (const char* name : {"shuffle32", "shuffle64", "ballot", "barrier"}) {
    lower_calls(work, std::string("__kiln_device_sub_group_") + name,
                [](builder_type& builder, llvm::CallInst& call) {
                  return call.arg_empty()
                             ? nullptr
                             : builder.CreateZExt(call.getArgOperand(0), call.getType());
                });
  }
}

/// Drivers for CPUs have one flat memory and cannot tell, so this compares addresses.
llvm::Value* address_space_of(compilation& work, builder_type& builder, llvm::CallInst& call) {
  llvm::Value* address = builder.CreatePtrToInt(call.getArgOperand(0), builder.getInt64Ty());
  llvm::Value* space = builder.getInt32(abi::global_space);
  const auto consider = [&](llvm::Value* start, llvm::Value* size, abi::address_space within) {
    llvm::Value* offset =
        builder.CreateSub(address, builder.CreatePtrToInt(start, builder.getInt64Ty()));
    space =
        builder.CreateSelect(builder.CreateICmpULE(offset, size), builder.getInt32(within), space);
  };
  for (llvm::AllocaInst* local : all_of_kind<llvm::AllocaInst>(work.kernel())) {
    consider(local, builder.getInt64(*local->getAllocationSize(work.module->getDataLayout())),
             abi::private_space);
  }
  if (work.artifact.uses_local_memory) {
    llvm::Value* size =
        builder.CreateAdd(launch_value(work, offsetof(program::launch_block, local_bytes)),
                          builder.getInt64(work.artifact.local_object_bytes));
    consider(builder.CreateCall(work.module->getFunction("__kiln_device_local_memory")), size,
             abi::local_space);
  }
  return space;
}

llvm::MDNode* integers(llvm::LLVMContext& context, llvm::ArrayRef<std::uint32_t> values) {
  llvm::SmallVector<llvm::Metadata*> operands;
  for (const std::uint32_t value : values) {
    operands.push_back(llvm::ConstantAsMetadata::get(
        llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), value)));
  }
  return llvm::MDNode::get(context, operands);
}

} // namespace

void declare_spirv_kernel(compilation& work, const std::array<std::uint32_t, 3>& size) {
  llvm::Module& module = *work.module;
  module.setTargetTriple("spir64-unknown-unknown");
  module.setDataLayout("e-i64:64-i128:128-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-"
                       "v512:512-v1024:1024");
  module.getOrInsertNamedMetadata("opencl.ocl.version")->addOperand(integers(work.context, {2, 0}));

  llvm::Function& kernel = work.kernel();
  kernel.setCallingConv(llvm::CallingConv::SPIR_KERNEL);
  if (size[0] != 0) {
    kernel.setMetadata(
        "reqd_work_group_size",
        integers(work.context, {size[0], std::max(size[1], 1U), std::max(size[2], 1U)}));
  }
}

llvm::Value* create_opencl_group_id(llvm::IRBuilderBase& builder, unsigned axis) {
  return call_builtin(builder, "_Z12get_group_idj", builder.getInt64Ty(), axis);
}

llvm::Value* create_opencl_local_id(llvm::IRBuilderBase& builder, unsigned axis) {
  return call_builtin(builder, "_Z12get_local_idj", builder.getInt64Ty(), axis);
}

llvm::CallInst* create_opencl_barrier(llvm::IRBuilderBase& builder) {
  constexpr unsigned local_and_global_fence = 3;
  return call_builtin(builder, opencl_barrier, builder.getVoidTy(), local_and_global_fence);
}

llvm::Error lower_to_opencl(compilation& work) {
  if (work.artifact.sub_group_size != 1) {
    return unsupported_kernel("it requires a sub-group size other than 1");
  }
  llvm::StripDebugInfo(*work.module); // The failure sites have their stacks already.
  lower_ids(work, opencl_ids);
  lower_group_operations(work);
  lower_calls(work, "__kiln_device_address_space",
              [&](builder_type& builder, llvm::CallInst& call) {
                return address_space_of(work, builder, call);
              });
  make_opencl_signature(work);
  declare_spirv_kernel(work, work.job.geometry.local_size);
  return llvm::Error::success();
}

} // namespace kiln::jit
