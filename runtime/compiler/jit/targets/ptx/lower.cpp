// Lowers Kiln's device intrinsics to NVIDIA's.
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/ptx/ptx.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace kiln::jit {
namespace {

namespace nvvm = llvm::Intrinsic;
using builder_type = llvm::IRBuilder<>;

constexpr std::uint32_t warp_size = 32;
constexpr std::uint32_t max_group_size = 1024;
/// Lanes that were never launched count as exited, so this is right for a partial warp too.
constexpr std::uint32_t whole_warp = ~0U;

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

llvm::Value* shuffle(builder_type& builder, llvm::Value* value, llvm::Value* lane) {
  return builder.CreateIntrinsic(
      nvvm::nvvm_shfl_sync_idx_i32, {},
      {builder.getInt32(whole_warp), value, lane, builder.getInt32(warp_size - 1)});
}

bool touches_shared_memory(const llvm::Instruction& instruction) {
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
  return instruction.mayReadOrWriteMemory() &&
         !instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load) &&
         (pointer == nullptr || !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer)));
}

/// In SYCL a sub-group's functions order its accesses to memory, and in PTX a shuffle or a vote
/// does not. One barrier serves all those of a block that no access separates.
void order_memory_at_exchanges(compilation& work) {
  for (llvm::BasicBlock& block : work.kernel()) {
    bool is_ordered = false;
    for (llvm::Instruction& instruction : block) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      const llvm::StringRef name = call != nullptr ? call->getCalledOperand()->getName() : "";
      if (name.starts_with("__kiln_device_") && name.ends_with("barrier")) {
        is_ordered = true;
      } else if (!name.starts_with("__kiln_device_sub_group_")) {
        is_ordered &= !touches_shared_memory(instruction);
      } else if (!std::exchange(is_ordered, true)) {
        builder_type builder(&instruction);
        builder.CreateIntrinsic(nvvm::nvvm_bar_warp_sync, {}, builder.getInt32(whole_warp));
      }
    }
  }
}

/// CUDA's own forms, which name the lanes that take part and order no memory.
void lower_masked_operations(compilation& work) {
  const std::pair<const char*, nvvm::ID> operations[] = {
      {"__kiln_device_sub_group_masked_shuffle", nvvm::nvvm_shfl_sync_idx_i32},
      {"__kiln_device_sub_group_masked_ballot", nvvm::nvvm_vote_ballot_sync},
      {"__kiln_device_sub_group_masked_barrier", nvvm::nvvm_bar_warp_sync},
      {"__kiln_device_sub_group_active_lanes", nvvm::nvvm_activemask}};
  for (const auto& [name, same] : operations) {
    lower_calls(work, name, [&](builder_type& builder, llvm::CallInst& call) {
      llvm::SmallVector<llvm::Value*> arguments(call.args());
      if (same == nvvm::nvvm_shfl_sync_idx_i32) {
        arguments.push_back(builder.getInt32(warp_size - 1));
      }
      return builder.CreateIntrinsic(same, {}, arguments);
    });
  }
}

void lower_group_operations(compilation& work) {
  lower_masked_operations(work);
  order_memory_at_exchanges(work);
  lower_calls(work, "__kiln_device_barrier", [](builder_type& builder, llvm::CallInst&) {
    return builder.CreateIntrinsic(nvvm::nvvm_barrier0, {}, {});
  });
  lower_calls(work, "__kiln_device_sub_group_barrier", [](builder_type& builder, llvm::CallInst&) {
    return builder.CreateIntrinsic(nvvm::nvvm_bar_warp_sync, {}, builder.getInt32(whole_warp));
  });
  lower_calls(work, "__kiln_device_sub_group_shuffle32",
              [](builder_type& builder, llvm::CallInst& call) {
                return shuffle(builder, call.getArgOperand(0), call.getArgOperand(1));
              });
  lower_calls(work, "__kiln_device_sub_group_shuffle64",
              [](builder_type& builder, llvm::CallInst& call) {
                llvm::Value* halves = builder.CreateBitCast(
                    call.getArgOperand(0), llvm::FixedVectorType::get(builder.getInt32Ty(), 2));
                for (const std::uint64_t index : {0, 1}) {
                  llvm::Value* half = builder.CreateExtractElement(halves, index);
                  halves = builder.CreateInsertElement(
                      halves, shuffle(builder, half, call.getArgOperand(1)), index);
                }
                return builder.CreateBitCast(halves, call.getType());
              });
  lower_calls(
      work, "__kiln_device_sub_group_ballot", [](builder_type& builder, llvm::CallInst& call) {
        llvm::Value* votes = builder.CreateIntrinsic(
            nvvm::nvvm_vote_ballot_sync, {}, {builder.getInt32(whole_warp), call.getArgOperand(0)});
        return builder.CreateZExt(votes, call.getType());
      });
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
  if (work.artifact.sub_group_size != warp_size) {
    return unsupported_kernel("it requires a sub-group size other than 32");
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
