// Checks each access through a captured pointer, or to local memory, against its allocation.
#include "jit/common/accesses.hpp"
#include "jit/common/failures.hpp"
#include "jit/common/stages.hpp"
#include "jit/parameters.hpp"
#include "support/text.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit {
namespace {

using program::allocation_bounds;

struct bounds {
  llvm::Value* start;
  llvm::Value* size;
};

/// Where a pointer's bounds lie in the closure, or nothing for local memory.
using bounds_place = std::optional<std::size_t>;

struct check {
  llvm::Instruction* access;
  llvm::WeakTrackingVH pointer; ///< These follow an argument when a parameter is added.
  llvm::WeakTrackingVH bytes;
  bool writes;
  llvm::SmallVector<bounds_place, 2> candidates;
};

std::vector<check> plan_checks(compilation& work) {
  const std::vector<std::uint32_t>& pointers = work.job.checked_pointers;
  const std::size_t table = work.job.closure_size - pointers.size() * sizeof(allocation_bounds);
  std::vector<check> checks;
  for (const memory_access& access : memory_accesses(work)) {
    check planned{access.instruction, access.pointer, access.bytes, access.writes};
    for (const llvm::Value* origin : access.origins) {
      if (const auto found = llvm::find(pointers, captured_at(work, origin));
          found != pointers.end()) {
        planned.candidates.emplace_back(table +
                                        (found - pointers.begin()) * sizeof(allocation_bounds));
      } else if (is_local_memory(origin)) {
        planned.candidates.emplace_back();
      }
    }
    if (planned.candidates.size() == access.origins.size()) {
      checks.push_back(std::move(planned));
    }
  }
  return checks;
}

bounds bounds_at(compilation& work, llvm::IRBuilder<>& builder, bounds_place place) {
  llvm::Type* type = builder.getInt64Ty();
  if (!place) {
    llvm::Value* start = builder.CreateCall(work.module->getFunction("__kiln_device_local_memory"));
    return {builder.CreatePtrToInt(start, type),
            launch_value(work, offsetof(program::launch_block, local_bytes))};
  }
  const auto member = [&](std::size_t offset) {
    return builder.CreateLoad(type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(),
                                                                       closure_argument(work),
                                                                       *place + offset));
  };
  return {member(offsetof(allocation_bounds, start)), member(offsetof(allocation_bounds, size))};
}

void insert(compilation& work, const check& planned) {
  llvm::IRBuilder<> builder(planned.access);
  llvm::Value* is_outside = builder.getTrue();
  llvm::Value* offset = nullptr;
  llvm::Value* size = nullptr;
  for (const bounds_place& place : planned.candidates) {
    const bounds candidate = bounds_at(work, builder, place);
    llvm::Value* bytes = builder.CreateZExt(planned.bytes, builder.getInt64Ty());
    llvm::Value* here = builder.CreateSub(
        builder.CreatePtrToInt(planned.pointer, builder.getInt64Ty()), candidate.start);
    llvm::Value* room =
        builder.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, candidate.size, here);
    is_outside = builder.CreateAnd(builder.CreateICmpULT(room, bytes), is_outside);
    // Of several allocations that the pointer may come from, report the nearest.
    const auto distance = [&](llvm::Value* value) {
      return builder.CreateBinaryIntrinsic(llvm::Intrinsic::abs, value, builder.getFalse());
    };
    llvm::Value* is_nearer =
        offset != nullptr ? builder.CreateICmpULT(distance(here), distance(offset)) : nullptr;
    offset = is_nearer != nullptr ? builder.CreateSelect(is_nearer, here, offset) : here;
    size = is_nearer != nullptr ? builder.CreateSelect(is_nearer, candidate.size, size)
                                : candidate.size;
  }

  llvm::Instruction* failing = llvm::SplitBlockAndInsertIfThen(is_outside, planned.access, true);
  failing->setDebugLoc(planned.access->getDebugLoc());
  builder.SetInsertPoint(failing);
  const auto* fixed = llvm::dyn_cast<llvm::ConstantInt>(planned.bytes);
  const std::uint64_t element =
      fixed != nullptr ? std::max<std::uint64_t>(fixed->getZExtValue(), 1) : 1;
  fail_at(work, *failing,
          concat("out-of-bounds ", planned.writes ? "write" : "read", " at index ",
                 program::value_placeholder, "0 of ",
                 planned.candidates.front() ? "an allocation" : "local memory", " of size ",
                 program::value_placeholder, "1 (in elements of ", element,
                 element == 1 ? " byte)" : " bytes)"),
          {builder.CreateSDiv(offset, builder.getInt64(element)),
           builder.CreateUDiv(size, builder.getInt64(element))});
}

} // namespace

llvm::Error check_bounds(compilation& work) {
  if (work.job.check_bounds) {
    for (const check& planned : plan_checks(work)) {
      insert(work, planned);
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
