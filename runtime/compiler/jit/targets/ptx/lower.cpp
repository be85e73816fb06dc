// Lowers Kiln's device intrinsics to NVIDIA's.
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/ptx/ptx.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace kiln::jit {
namespace {

namespace nvvm = llvm::Intrinsic;
using builder_type = llvm::IRBuilder<>;

constexpr std::uint32_t max_group_size = 1024;

llvm::Value* read_local_id(llvm::IRBuilderBase& builder, unsigned axis) {
  constexpr nvvm::ID registers[] = {nvvm::nvvm_read_ptx_sreg_tid_x, nvvm::nvvm_read_ptx_sreg_tid_y,
                                    nvvm::nvvm_read_ptx_sreg_tid_z};
  return builder.CreateZExt(builder.CreateIntrinsic(registers[axis], {}, {}), builder.getInt64Ty());
}

llvm::Value* read_group_id(llvm::IRBuilderBase& builder, unsigned axis) {
  constexpr nvvm::ID registers[] = {nvvm::nvvm_read_ptx_sreg_ctaid_x,
                                    nvvm::nvvm_read_ptx_sreg_ctaid_y,
                                    nvvm::nvvm_read_ptx_sreg_ctaid_z};
  return builder.CreateZExt(builder.CreateIntrinsic(registers[axis], {}, {}), builder.getInt64Ty());
}

llvm::Value* address_space_of(builder_type& builder, llvm::CallInst& call) {
  llvm::Value* pointer = call.getArgOperand(0);
  llvm::Value* is_private = builder.CreateIntrinsic(nvvm::nvvm_isspacep_local, {}, pointer);
  llvm::Value* is_local = builder.CreateIntrinsic(nvvm::nvvm_isspacep_shared, {}, pointer);
  llvm::Value* other = builder.CreateSelect(is_private, builder.getInt32(abi::private_space),
                                            builder.getInt32(abi::global_space));
  return builder.CreateSelect(is_local, builder.getInt32(abi::local_space), other);
}

void annotate(compilation& work, llvm::StringRef name, std::uint32_t value) {
  llvm::Metadata* fields[] = {llvm::ValueAsMetadata::get(&work.kernel()),
                              llvm::MDString::get(work.context, name),
                              llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(
                                  llvm::Type::getInt32Ty(work.context), value))};
  work.module->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(llvm::MDNode::get(work.context, fields));
}

/// The bound on the group's size makes the driver use no more registers than a launch can have.
void declare_kernel(compilation& work) {
  const auto& local = work.job.geometry.local_size;
  annotate(work, "kernel", 1);
  if (local[0] == 0) {
    annotate(work, "maxntidx", max_group_size);
    return;
  }
  annotate(work, "reqntidx", local[0]);
  annotate(work, "reqntidy", std::max(local[1], 1U));
  annotate(work, "reqntidz", std::max(local[2], 1U));
}

/// PTX's names are C's, and the back end renames only local symbols that have a name.
void name_constants(llvm::Module& module) {
  for (llvm::GlobalVariable& global : module.globals()) {
    global.setName("kiln_constant");
  }
}

/// CUDA puts a launch's dynamic shared memory at the address of every array of no size.
void declare_dynamic_shared_memory(compilation& work) {
  auto* memory = new llvm::GlobalVariable(
      *work.module, llvm::ArrayType::get(llvm::Type::getInt8Ty(work.context), 0), false,
      llvm::GlobalValue::ExternalLinkage, nullptr, "kiln_local_memory", nullptr,
      llvm::GlobalValue::NotThreadLocal, local_space);
  memory->setAlignment(llvm::Align(abi::local_memory_alignment));
  lower_calls(work, "__kiln_device_local_memory", [&](builder_type& builder, llvm::CallInst&) {
    return builder.CreateAddrSpaceCast(memory, builder.getPtrTy());
  });
}

} // namespace

llvm::Error lower_to_nvvm(compilation& work) {
  if (work.artifact.sub_group_size > abi::warp_size) {
    return unsupported_kernel("it requires sub-groups of more than 32");
  }
  lower_ids(work, {read_local_id, read_group_id});
  lower_group_operations(work);
  lower_calls(work, "__kiln_device_address_space", address_space_of);
  make_opencl_signature(work);
  declare_kernel(work);
  name_constants(*work.module);
  if (work.job.target.is_cuda && work.artifact.uses_local_memory) {
    declare_dynamic_shared_memory(work);
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
