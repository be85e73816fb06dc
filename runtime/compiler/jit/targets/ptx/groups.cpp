// Lowers barriers and the operations of sub-groups, each of which is a warp or an aligned part of
// one.
#include "jit/kernel_ir.hpp"
#include "jit/targets/ptx/ptx.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace kiln::jit {
namespace {

namespace nvvm = llvm::Intrinsic;
using llvm::Value;

/// Its masks and lanes count from the sub-group's first lane.
class lane_builder : public llvm::IRBuilder<> {
public:
  lane_builder(const compilation& work, llvm::Instruction& place)
      : IRBuilder(&place), size_(work.artifact.sub_group_size) {}

  /// Lanes that were never launched count as exited, so this is right for a partial warp too.
  Value* all_lanes() { return getInt32(llvm::maskTrailingOnes<std::uint32_t>(size_)); }

  Value* wait(Value* lanes) {
    return CreateIntrinsic(nvvm::nvvm_bar_warp_sync, {}, to_warp(lanes));
  }

  Value* shuffle(Value* lanes, Value* value, Value* lane) {
    const std::uint32_t segments = (abi::warp_size - size_) << 8 | (abi::warp_size - 1);
    return CreateIntrinsic(nvvm::nvvm_shfl_sync_idx_i32, {},
                           {to_warp(lanes), value, lane, getInt32(segments)});
  }

  Value* ballot(Value* lanes, Value* predicate) {
    return from_warp(CreateIntrinsic(nvvm::nvvm_vote_ballot_sync, {}, {to_warp(lanes), predicate}));
  }

  Value* active_lanes() { return from_warp(CreateIntrinsic(nvvm::nvvm_activemask, {}, {})); }

private:
  Value* first_lane() {
    return CreateAnd(CreateIntrinsic(nvvm::nvvm_read_ptx_sreg_laneid, {}, {}), -size_);
  }
  Value* to_warp(Value* lanes) {
    return size_ == abi::warp_size ? lanes : CreateShl(CreateAnd(lanes, all_lanes()), first_lane());
  }
  Value* from_warp(Value* lanes) {
    return size_ == abi::warp_size ? lanes
                                   : CreateAnd(CreateLShr(lanes, first_lane()), all_lanes());
  }

  std::uint32_t size_;
};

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
        lane_builder builder(work, instruction);
        builder.wait(builder.all_lanes());
      }
    }
  }
}

/// `write` gets a builder and the call's arguments.
void lower(compilation& work, const char* operation, const auto& write) {
  for (llvm::CallInst* call : calls_to(work, std::string("__kiln_device_sub_group_") + operation)) {
    lane_builder builder(work, *call);
    replace_call(call, write(builder, llvm::SmallVector<Value*>(call->args())));
  }
}

Value* shuffle_halves(lane_builder& builder, llvm::ArrayRef<Value*> given) {
  Value* halves =
      builder.CreateBitCast(given[0], llvm::FixedVectorType::get(builder.getInt32Ty(), 2));
  for (const std::uint64_t index : {0, 1}) {
    Value* half = builder.CreateExtractElement(halves, index);
    halves = builder.CreateInsertElement(
        halves, builder.shuffle(builder.all_lanes(), half, given[1]), index);
  }
  return builder.CreateBitCast(halves, builder.getInt64Ty());
}

} // namespace

void lower_group_operations(compilation& work) {
  // CUDA's own forms name the lanes that take part, and order no memory.
  lower(work, "masked_shuffle", [](auto& builder, const auto& given) {
    return builder.shuffle(given[0], given[1], given[2]);
  });
  lower(work, "masked_ballot",
        [](auto& builder, const auto& given) { return builder.ballot(given[0], given[1]); });
  lower(work, "masked_barrier",
        [](auto& builder, const auto& given) { return builder.wait(given[0]); });
  lower(work, "active_lanes", [](auto& builder, const auto&) { return builder.active_lanes(); });

  order_memory_at_exchanges(work);
  lower_calls(work, "__kiln_device_barrier", [](llvm::IRBuilder<>& builder, llvm::CallInst&) {
    return builder.CreateIntrinsic(nvvm::nvvm_barrier0, {}, {});
  });
  lower(work, "barrier",
        [](auto& builder, const auto&) { return builder.wait(builder.all_lanes()); });
  lower(work, "shuffle32", [](auto& builder, const auto& given) {
    return builder.shuffle(builder.all_lanes(), given[0], given[1]);
  });
  lower(work, "shuffle64", shuffle_halves);
  lower(work, "ballot", [](auto& builder, const auto& given) {
    return builder.CreateZExt(builder.ballot(builder.all_lanes(), given[0]), builder.getInt64Ty());
  });
}

} // namespace kiln::jit
