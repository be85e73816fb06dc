// Checks each access through a captured pointer or a local accessor against its allocation.
#include "base/text.hpp"
#include "jit/common/accesses.hpp"
#include "jit/common/failures.hpp"
#include "jit/common/stages.hpp"
#include "jit/parameters.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit {
namespace {

using llvm::Value;
using program::allocation_bounds;

struct bounds {
  Value* start;
  Value* size;
};

/// An access, and the allocations of which it must lie in one.
struct check {
  memory_access access;
  llvm::SmallVector<bounds, 2> candidates;
  bool is_local = false;
};

std::optional<bounds> captured_bounds(compilation& work, llvm::IRBuilder<>& builder,
                                      const Value* origin) {
  const std::vector<std::uint32_t>& pointers = work.job.checked_pointers;
  const auto found = llvm::find(pointers, captured_at(work, origin));
  if (found == pointers.end()) {
    return std::nullopt;
  }
  const std::size_t place =
      work.job.closure_size - (pointers.end() - found) * sizeof(allocation_bounds);
  const auto member = [&](std::size_t offset) {
    return builder.CreateLoad(
        builder.getInt64Ty(),
        builder.CreatePtrAdd(closure_argument(work), builder.getInt64(place + offset)));
  };
  return bounds{member(offsetof(allocation_bounds, start)),
                member(offsetof(allocation_bounds, size))};
}

/// Leaves out each access whose pointer may come from elsewhere, such as from memory.
std::vector<check> plan_checks(compilation& work) {
  const llvm::DominatorTree dominators(work.kernel());
  std::vector<check> checks;
  for (const memory_access& access : memory_accesses(work)) {
    llvm::IRBuilder<> builder(access.instruction);
    check planned{access};
    for (const Value* origin : access.origins) {
      if (const std::optional<bounds> captured = captured_bounds(work, builder, origin)) {
        planned.candidates.push_back(*captured);
      } else if (is_call_to(origin, "__kiln_device_local_array") &&
                 dominators.dominates(origin, access.instruction)) {
        auto* array = llvm::cast<llvm::CallInst>(const_cast<Value*>(origin));
        planned.candidates.push_back(
            {builder.CreatePtrToInt(array, builder.getInt64Ty()), array->getArgOperand(1)});
        planned.is_local = true;
      }
    }
    if (!access.origins.empty() && planned.candidates.size() == access.origins.size()) {
      checks.push_back(std::move(planned));
    }
  }
  return checks;
}

void insert(compilation& work, const check& planned) {
  const memory_access& access = planned.access;
  llvm::IRBuilder<> builder(access.instruction);
  Value* address = builder.CreatePtrToInt(access.pointer, builder.getInt64Ty());
  Value* bytes = builder.CreateZExt(access.bytes, builder.getInt64Ty());
  const auto distance = [&](Value* offset) {
    return builder.CreateBinaryIntrinsic(llvm::Intrinsic::abs, offset, builder.getFalse());
  };
  Value* is_outside = builder.CreateIsNotNull(bytes);
  Value* offset = nullptr;
  Value* size = nullptr;
  for (const bounds& candidate : planned.candidates) {
    Value* here = builder.CreateSub(address, candidate.start);
    // The limit is the same for every access of this size, so each costs one comparison.
    Value* limit = builder.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, candidate.size,
                                                 builder.CreateSub(bytes, builder.getInt64(1)));
    is_outside = builder.CreateAnd(builder.CreateICmpUGE(here, limit), is_outside);
    // Of several allocations that the pointer may come from, the report shows the nearest.
    Value* is_nearer = offset ? builder.CreateICmpULT(distance(here), distance(offset)) : nullptr;
    offset = is_nearer ? builder.CreateSelect(is_nearer, here, offset) : here;
    size = is_nearer ? builder.CreateSelect(is_nearer, candidate.size, size) : candidate.size;
  }

  llvm::Instruction* failing =
      llvm::SplitBlockAndInsertIfThen(is_outside, access.instruction, true);
  failing->setDebugLoc(access.instruction->getDebugLoc());
  const auto* fixed = llvm::dyn_cast<llvm::ConstantInt>(bytes);
  const std::uint64_t element = fixed != nullptr && !fixed->isZero() ? fixed->getZExtValue() : 1;
  fail_at(work, *failing,
          concat("out-of-bounds ", access.writes ? "write" : "read", " at index ",
                 program::value_placeholder(0, element), " of ",
                 planned.is_local ? "a local accessor" : "an allocation", " of size ",
                 program::value_placeholder(1, element), " (in elements of ", element,
                 element == 1 ? " byte)" : " bytes)"),
          {offset, size});
}

} // namespace

llvm::Error check_bounds(compilation& work) {
  if (!work.job.check_bounds) {
    return llvm::Error::success();
  }
  // These flags promise that an address is in bounds, so the optimiser could remove the checks.
  for (auto* address : all_of_kind<llvm::GetElementPtrInst>(work.kernel())) {
    address->setNoWrapFlags(llvm::GEPNoWrapFlags::none());
  }
  // Pointers can be traced only once they are out of private memory and out of the closure.
  for (const auto step : {simplify, reopen_closure}) {
    if (llvm::Error error = step(work)) {
      return error;
    }
  }
  for (const check& planned : plan_checks(work)) {
    insert(work, planned);
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
