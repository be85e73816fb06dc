// Passes on what the runtime knows about a kernel's pointers.
//
// The facts go on accesses, as alias scopes. `noalias` on a parameter would claim too much: that
// neither a pointer loaded from memory nor another work-item, across a barrier, touches its memory.
#include "jit/common/accesses.hpp"
#include "jit/common/stages.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/MDBuilder.h>

#include <map>
#include <set>

namespace kiln::jit {
namespace {

using llvm::LLVMContext;

/// Allocations count from zero. Global memory is any allocation, known or not.
enum region : int { local_region = -1, some_global_region = -2, unknown_region = -3 };

const program::pointer_fact* fact_for(const compilation& work, const llvm::Value* origin) {
  const std::optional<std::uint32_t> offset = captured_at(work, origin);
  const auto found = llvm::find_if(
      work.job.pointers, [&](const program::pointer_fact& fact) { return fact.offset == offset; });
  return found != work.job.pointers.end() ? &*found : nullptr;
}

/// Private and constant memory need no help, and are left out.
std::set<int> regions_of(const compilation& work, const memory_access& access) {
  std::set<int> regions;
  for (const llvm::Value* origin : access.origins) {
    if (const program::pointer_fact* fact = fact_for(work, origin)) {
      regions.insert(fact->allocation);
    } else if (is_call_to(origin, "__kiln_device_local_memory")) {
      regions.insert(local_region);
    } else if (captured_at(work, origin)) {
      regions.insert(some_global_region);
    } else if (!llvm::isa<llvm::AllocaInst, llvm::GlobalVariable, llvm::Argument>(origin)) {
      regions.insert(unknown_region);
    }
  }
  return regions;
}

bool may_overlap(int region, const std::set<int>& others) {
  return llvm::any_of(others, [&](int other) {
    if (region == other || region == unknown_region || other == unknown_region) {
      return true;
    }
    return region != local_region && other != local_region &&
           (region == some_global_region || other == some_global_region);
  });
}

/// A kernel that polls a flag may be handed new data, by the host or another kernel, while it runs.
bool can_acquire_from_outside(const llvm::Function& kernel) {
  return llvm::any_of(llvm::instructions(kernel), [](const llvm::Instruction& instruction) {
    return llvm::isa<llvm::LoadInst>(instruction) &&
           (instruction.isAtomic() || instruction.isVolatile());
  });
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
    for (const int region : regions_of(work, access)) {
      touched[access.instruction].insert(region);
      if (access.writes) {
        written.insert(region);
      }
      if (!scopes.contains(region)) {
        scopes[region] = builder.createAnonymousAliasScope(domain);
      }
    }
    // An access that may also be to private memory is not confined to its regions' scopes.
    if (llvm::any_of(access.origins, llvm::IsaPred<llvm::AllocaInst>)) {
      touched[access.instruction].insert(unknown_region);
    }
  }

  const bool synchronizes = can_acquire_from_outside(work.kernel());
  for (const auto& [instruction, regions] : touched) {
    if (regions.contains(unknown_region)) {
      continue;
    }
    llvm::SmallVector<llvm::Metadata*> own;
    llvm::SmallVector<llvm::Metadata*> apart;
    for (const auto& [region, scope] : scopes) {
      if (regions.contains(region)) {
        own.push_back(scope);
      } else if (!may_overlap(region, regions)) {
        apart.push_back(scope);
      }
    }
    append_metadata(*instruction, LLVMContext::MD_alias_scope, own);
    append_metadata(*instruction, LLVMContext::MD_noalias, apart);

    const auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction);
    if (load != nullptr && load->isSimple() && !synchronizes &&
        llvm::none_of(regions, [&](int region) { return may_overlap(region, written); })) {
      instruction->setMetadata(LLVMContext::MD_invariant_load, llvm::MDNode::get(work.context, {}));
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
