// Inlines everything that the kernel calls.
#include "jit/common/scopes.hpp"
#include "jit/common/source_facts.hpp"
#include "jit/common/stages.hpp"
#include "jit/kernel_ir.hpp"
#include "jit/math/math.hpp"
#include "jit/passes.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace kiln::jit {
namespace {

/// Past this, compiling would take minutes. It is checked before any work is done.
constexpr std::uint64_t max_instructions = 4'000'000;

/// Calls through pointers may turn out to be direct once the code around them is simplified.
constexpr int max_rounds = 8;

/// A callee is flattened once it has been inlined beyond both of these. Below them, the kernel is
/// too short for that to save time.
constexpr std::uint64_t most_repeats = 8;
constexpr std::uint64_t most_repeated_instructions = 10'000;

constexpr llvm::StringLiteral cleanup = "sroa,early-cse,lower-constant-intrinsics,lower-expect,"
                                        "instsimplify,sroa";

llvm::Function* defined_callee(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && !callee->isDeclaration() ? callee : nullptr;
}

/// std::visit has a function that takes `...` and ignores it.
bool reads_variable_arguments(const llvm::Function& function) {
  return function.isVarArg() &&
         llvm::any_of(llvm::instructions(function), llvm::IsaPred<llvm::VAStartInst>);
}

/// How large functions become when all is inlined, and which of them are recursive.
class call_graph {
public:
  std::uint64_t inlined_size(const llvm::Function& function) {
    if (const auto [known, is_new] = sizes_.try_emplace(&function, 0); !is_new) {
      if (known->second == 0) {
        recursive_.insert(&function);
      }
      return known->second;
    }
    std::uint64_t size = 0;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const llvm::Function* callee = defined_callee(instruction);
      size = std::min(size + 1 + (callee != nullptr ? inlined_size(*callee) : 0),
                      max_instructions + 1);
    }
    return sizes_[&function] = size;
  }

  /// True of one function in each cycle, which is enough to break it.
  bool is_recursive(const llvm::Function& function) const { return recursive_.contains(&function); }

private:
  llvm::DenseMap<const llvm::Function*, std::uint64_t> sizes_; ///< Zero while being measured.
  llvm::DenseSet<const llvm::Function*> recursive_;
};

/// As `lower_calls`, in every function.
void lower_everywhere(compilation& work, llvm::StringRef name,
                      llvm::function_ref<llvm::Value*(llvm::CallInst&)> lower) {
  if (llvm::Function* question = work.module->getFunction(name)) {
    for (llvm::User* user : llvm::make_early_inc_range(question->users())) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) {
        replace_call(call, lower(*call));
      }
    }
  }
}

void fold_everywhere(compilation& work, llvm::StringRef name, std::uint64_t value) {
  lower_everywhere(work, name, [&](llvm::CallInst& call) {
    return llvm::ConstantInt::get(call.getType(), value);
  });
}

/// One round of inlining. It works from the top down, so that constant arguments prune each callee
/// as it is copied.
class inliner {
public:
  explicit inliner(call_graph& graph) : graph_(graph) {}
  inliner(const inliner&) = delete;
  inliner& operator=(const inliner&) = delete;

  ~inliner() {
    for (const auto& [callee, each] : histories_) {
      if (each.flat_copy != nullptr) {
        each.flat_copy->eraseFromParent();
      }
    }
  }

  /// False if there was nothing to inline.
  bool inline_into(llvm::Function& caller) {
    llvm::SmallVector<llvm::CallBase*> pending;
    llvm::append_range(pending, all_of_kind<llvm::CallInst>(caller));
    bool changed = false;
    while (!pending.empty()) {
      llvm::CallBase* call = pending.pop_back_val();
      llvm::Function* callee = defined_callee(*call);
      if (callee == nullptr || graph_.is_recursive(*callee) || reads_variable_arguments(*callee)) {
        continue;
      }
      call->setCalledFunction(&body_for(*callee));
      llvm::InlineFunctionInfo inlined;
      if (!llvm::InlineFunction(*call, inlined, false, nullptr, false).isSuccess()) {
        call->setCalledFunction(callee);
        continue;
      }
      changed = true;
      // A call that became direct only now has not been checked for recursion: it waits a round.
      llvm::SmallPtrSet<const llvm::Function*, 8> checked;
      for (const llvm::Instruction& instruction : llvm::instructions(callee)) {
        checked.insert(defined_callee(instruction));
      }
      llvm::copy_if(
          inlined.InlinedCallSites, std::back_inserter(pending),
          [&](const llvm::CallBase* site) { return checked.contains(site->getCalledFunction()); });
    }
    return changed;
  }

private:
  struct history {
    std::uint64_t inlined_instructions = 0;
    llvm::Function* flat_copy = nullptr;
  };

  /// Turning a variable into values takes time in proportion to the whole function. So a callee
  /// that is inlined over and over has its own calls inlined and its variables removed, once.
  llvm::Function& body_for(llvm::Function& callee) {
    const std::uint64_t size = graph_.inlined_size(callee);
    history& past = histories_[&callee];
    past.inlined_instructions += size;
    if (past.flat_copy != nullptr) {
      return *past.flat_copy;
    }
    if (past.inlined_instructions <= std::max(most_repeated_instructions, most_repeats * size)) {
      return callee;
    }
    llvm::ValueToValueMapTy copies;
    llvm::Function& copy = *llvm::CloneFunction(&callee, copies);
    past.flat_copy = &copy;
    inline_into(copy);
    promote_variables(copy);
    return copy;
  }

  call_graph& graph_;
  llvm::DenseMap<const llvm::Function*, history> histories_;
};

llvm::Error inline_all(compilation& work) {
  for (int round = 0; round < max_rounds; ++round) {
    call_graph graph;
    if (graph.inlined_size(work.kernel()) > max_instructions) {
      return invalid_kernel("with every call inlined it has more than " +
                            llvm::Twine(max_instructions) + " instructions");
    }
    if (!inliner(graph).inline_into(work.kernel())) {
      break;
    }
    confine_source_facts(work.kernel());
    if (llvm::Error error = run_kernel_passes(work, cleanup)) {
      return error;
    }
  }
  return llvm::Error::success();
}

} // namespace

llvm::Error inline_calls(compilation& work) {
  work.artifact.sub_group_size = work.job.target.sub_group_size;
  fold_everywhere(work, "__kiln_device_is_cpu", work.job.target.is_cpu ? 1 : 0);
  fold_everywhere(work, "__kiln_device_is_nvidia",
                  work.job.target.format == program::code_format::ptx ? 1 : 0);
  const bool shares_spans =
      !work.job.target.is_cpu &&
      llvm::none_of(work.job.units, std::mem_fn(&program::linked_unit::has_plain_reducers));
  fold_everywhere(work, "__kiln_device_shares_spans", shares_spans ? 1 : 0);
  fold_everywhere(work, "__kiln_device_sub_group_size", work.artifact.sub_group_size);
  fold_everywhere(work, "__kiln_device_spreads_items", work.job.geometry.spreads_items ? 1 : 0);
  lower_everywhere(work, "__kiln_device_prefer_warps", [](llvm::CallInst&) { return nullptr; });
  lower_everywhere(work, "__kiln_device_allow_early_returns", [&](llvm::CallInst&) {
    note_early_returns(*work.module);
    return nullptr;
  });
  lower_everywhere(work, "__kiln_device_group_fence", [&](llvm::CallInst& call) {
    llvm::IRBuilder<>(&call).CreateFence(llvm::AtomicOrdering::SequentiallyConsistent,
                                         group_scope(work.context));
    return nullptr;
  });
  describe_functions(*work.module);
  if (llvm::Error error = inline_all(work)) {
    return error;
  }
  evaluate_literal_math(work.kernel());
  // A specialization constant may choose the function that a pointer calls.
  if (!read_specialization_constants(work)) {
    return llvm::Error::success();
  }
  if (llvm::Error error = run_kernel_passes(work, cleanup)) {
    return error;
  }
  return inline_all(work);
}

} // namespace kiln::jit
