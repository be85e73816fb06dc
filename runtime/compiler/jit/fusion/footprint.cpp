// Lists what a kernel does to global memory, for the runtime to prove a fusion safe.
#include "base/text.hpp"
#include "jit/common/accesses.hpp"
#include "jit/common/stages.hpp"
#include "jit/fusion/fusion.hpp"
#include "jit/fusion/index_writer.hpp"
#include "jit/fusion/visits.hpp"
#include "jit/kernel_ir.hpp"
#include "jit/parameters.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit {
namespace {

/// A longer kernel has enough to do between its launch and its memory, and would be slow to trace.
constexpr unsigned most_instructions = 4000;
/// The proof compares every two.
constexpr std::size_t most_accesses = 256;

bool is_group_function(llvm::StringRef name) {
  return name == "__kiln_device_barrier" || name == "__kiln_device_local_memory" ||
         name.starts_with("__kiln_device_sub_group_");
}

/// Whether all that the call does to memory is in `memory_accesses`.
bool is_understood(const llvm::CallInst& call) {
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call)) {
    if (llvm::isa<llvm::MemIntrinsic>(intrinsic) || intrinsic->isAssumeLikeIntrinsic() ||
        intrinsic->getIntrinsicID() == llvm::Intrinsic::prefetch) {
      return true;
    }
  }
  const llvm::StringRef name = call.getCalledOperand()->getName();
  return call.doesNotAccessMemory() || is_group_function(name) || name == point_function ||
         name == "kiln.fail";
}

std::string obstacle_in(compilation& work) {
  if (work.artifact.prints) {
    return "prints";
  }
  if (work.kernel().getInstructionCount() > most_instructions) {
    return concat("has more than ", most_instructions, " instructions");
  }
  for (const llvm::CallInst* call : all_of_kind<llvm::CallInst>(work.kernel())) {
    if (!is_understood(*call)) {
      return concat("calls '", call->getCalledOperand()->getName().str(), "'");
    }
  }
  return {};
}

/// Not another kernel's to see, or not to be written.
bool is_unshared(compilation& work, const llvm::Value* origin) {
  return llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(origin) ||
         origin == closure_argument(work) || is_call_to(origin, "__kiln_device_local_memory");
}

/// What a copy brings into private memory could reach arithmetic by no load from global memory,
/// and `fuse_members` hides only what loads give.
bool copies_to_private_memory(const memory_access& access) {
  const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(access.instruction);
  llvm::SmallVector<const llvm::Value*, 2> targets;
  if (copy != nullptr && !access.writes) {
    llvm::getUnderlyingObjects(copy->getRawDest(), targets, nullptr, 0);
  }
  return llvm::any_of(targets, llvm::IsaPred<llvm::AllocaInst>);
}

void list_accesses(compilation& work, index_writer& writer, program::footprint& found) {
  for (const memory_access& access : memory_accesses(work)) {
    for (const llvm::Value* origin : access.origins) {
      if (is_unshared(work, origin)) {
        continue;
      }
      program::traced_access traced{.writes = access.writes,
                                    .is_atomic = access.instruction->isAtomic() ||
                                                 access.instruction->isVolatile()};
      if (const std::optional<std::uint32_t> pointer = captured_at(work, origin)) {
        traced.pointer = *pointer;
        traced.guards = writer.guards_of(*access.instruction->getParent());
        traced.bytes = writer.value_of(access.bytes);
        if (!copies_to_private_memory(access)) {
          traced.offset = writer.offset_of(access.pointer, origin);
        }
      }
      if (!llvm::is_contained(found.accesses, traced)) {
        found.accesses.push_back(std::move(traced));
      }
    }
  }
}

/// False unless all visits are to one range.
bool list_visited_extent(compilation& work, index_writer& writer, program::footprint& found) {
  return llvm::all_of(calls_to(work, point_function), [&](const llvm::CallInst* visit) {
    std::vector<program::index_expression> extent;
    for (const llvm::Use& size : llvm::drop_begin(visit->args(), 3)) {
      extent.push_back(writer.value_of(size));
    }
    const auto earlier = std::exchange(found.visited_extent, extent);
    return earlier.empty() || earlier == extent;
  });
}

} // namespace

bool has_relaxed_arithmetic(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    return llvm::isa<llvm::FPMathOperator>(instruction) && instruction.getFastMathFlags().any();
  });
}

llvm::Error trace_footprint(compilation& work, program::footprint& found) {
  found.is_relaxed = has_relaxed_arithmetic(work.kernel());
  found.obstacle = obstacle_in(work);
  if (!found.obstacle.empty()) {
    return llvm::Error::success();
  }
  found.instructions = work.kernel().getInstructionCount();
  found.has_loop = has_loop(work.kernel());
  found.uses_group = llvm::any_of(all_of_kind<llvm::CallInst>(work.kernel()), [](auto* call) {
    return is_group_function(call->getCalledOperand()->getName());
  });
  {
    index_writer writer(work);
    list_accesses(work, writer, found);
    if (found.accesses.size() > most_accesses) {
      found.obstacle = concat("has more than ", most_accesses, " different accesses");
    } else if (!list_visited_extent(work, writer, found)) {
      found.obstacle = "loops over more than one range";
    }
  }
  llvm::Error error = lower_failures(work);
  found.failure_sites = work.artifact.failure_sites;
  return error;
}

} // namespace kiln::jit
