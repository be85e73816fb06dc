// Passes on what the runtime knows about a kernel's pointers.
//
// The facts go on accesses, as alias scopes. `noalias` on a parameter would claim too much: that
// neither a pointer loaded from memory nor another work-item, across a barrier, touches its memory.
#include "jit/common/accesses.hpp"
#include "jit/common/stages.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

#include <map>
#include <set>

namespace kiln::jit {
namespace {

using llvm::LLVMContext;

/// Allocations count from zero. Global memory is any allocation, known or not.
enum area : int { local_area = -1, some_global_area = -2, unknown_area = -3 };

const program::pointer_fact* fact_for(const compilation& work, const llvm::Value* origin) {
  const std::optional<std::uint32_t> offset = captured_at(work, origin);
  const auto found = llvm::find_if(
      work.job.pointers, [&](const program::pointer_fact& fact) { return fact.offset == offset; });
  return found != work.job.pointers.end() ? &*found : nullptr;
}

/// Private and constant memory need no help, and are left out.
std::set<int> areas_of(const compilation& work, const memory_access& access) {
  std::set<int> areas;
  for (const llvm::Value* origin : access.origins) {
    if (const program::pointer_fact* fact = fact_for(work, origin)) {
      areas.insert(fact->allocation);
    } else if (is_call_to(origin, "__kiln_device_local_memory")) {
      areas.insert(local_area);
    } else if (captured_at(work, origin)) {
      areas.insert(some_global_area);
    } else if (!llvm::isa<llvm::AllocaInst, llvm::GlobalVariable, llvm::Argument>(origin)) {
      areas.insert(unknown_area);
    }
  }
  return areas;
}

bool may_overlap(int area, const std::set<int>& others) {
  return llvm::any_of(others, [&](int other) {
    if (area == other || area == unknown_area || other == unknown_area) {
      return true;
    }
    return area != local_area && other != local_area &&
           (area == some_global_area || other == some_global_area);
  });
}

/// Whether the host or another kernel may, through this instruction, hand the kernel new data or
/// learn that it may overwrite the old. An operation that is relaxed needs a fence for that, but
/// programs poll with nothing more than a relaxed or a volatile load.
bool synchronizes_with_outside(const llvm::Instruction& instruction) {
  if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
    return fence->getSyncScopeID() != llvm::SyncScope::SingleThread;
  }
  if (const auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    return swap->isVolatile() || llvm::isStrongerThanMonotonic(swap->getMergedOrdering());
  }
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    return update->isVolatile() || llvm::isStrongerThanMonotonic(update->getOrdering());
  }
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    return store->isVolatile() || llvm::isStrongerThanMonotonic(store->getOrdering());
  }
  return instruction.isAtomic() || instruction.isVolatile();
}

void append_metadata(llvm::Instruction& instruction, unsigned kind,
                     llvm::ArrayRef<llvm::Metadata*> scopes) {
  if (!scopes.empty()) {
    instruction.setMetadata(
        kind, llvm::MDNode::concatenate(instruction.getMetadata(kind),
                                        llvm::MDNode::get(instruction.getContext(), scopes)));
  }
}

} // namespace

llvm::Error apply_pointer_facts(compilation& work) {
  for (llvm::Argument& argument : work.kernel().args()) {
    const program::pointer_fact* fact = fact_for(work, &argument);
    if (fact != nullptr && argument.getType()->isPointerTy()) {
      argument.addAttr(
          llvm::Attribute::getWithAlignment(work.context, llvm::Align(fact->alignment)));
    }
  }

  llvm::MapVector<llvm::Instruction*, std::set<int>> touched;
  std::set<int> written;
  std::map<int, llvm::MDNode*> scopes;
  llvm::MDBuilder builder(work.context);
  llvm::MDNode* domain = builder.createAnonymousAliasScopeDomain();
  for (const memory_access& access : memory_accesses(work)) {
    for (const int area : areas_of(work, access)) {
      touched[access.instruction].insert(area);
      if (access.writes) {
        written.insert(area);
      }
      if (!scopes.contains(area)) {
        scopes[area] = builder.createAnonymousAliasScope(domain);
      }
    }
    // An access that may also be to private memory is not confined to its areas' scopes.
    if (llvm::any_of(access.origins, llvm::IsaPred<llvm::AllocaInst>)) {
      touched[access.instruction].insert(unknown_area);
    }
  }

  const bool knows_every_writer =
      llvm::none_of(llvm::instructions(work.kernel()), [&](llvm::Instruction& instruction) {
        return (accesses_unlisted(instruction) && instruction.mayWriteToMemory()) ||
               (synchronizes_with_outside(instruction) &&
                touched.lookup(&instruction) != std::set<int>{local_area});
      });
  for (const auto& [instruction, areas] : touched) {
    if (areas.contains(unknown_area)) {
      continue;
    }
    llvm::SmallVector<llvm::Metadata*> own;
    llvm::SmallVector<llvm::Metadata*> apart;
    for (const auto& [area, scope] : scopes) {
      if (areas.contains(area)) {
        own.push_back(scope);
      } else if (!may_overlap(area, areas)) {
        apart.push_back(scope);
      }
    }
    append_metadata(*instruction, LLVMContext::MD_alias_scope, own);
    append_metadata(*instruction, LLVMContext::MD_noalias, apart);

    const auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction);
    if (load != nullptr && load->isSimple() && knows_every_writer &&
        llvm::none_of(areas, [&](int area) { return may_overlap(area, written); })) {
      instruction->setMetadata(LLVMContext::MD_invariant_load, llvm::MDNode::get(work.context, {}));
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
