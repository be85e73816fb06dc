// Replaces maths calls with products or the device library's code.
#include "jit/math/library.hpp"
#include "jit/math/math.hpp"
#include "jit/math/simplify.hpp"
#include "jit/math/table.hpp"
#include "jit/targets/targets.hpp"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace kiln::jit {
namespace {

constexpr llvm::StringLiteral derived_prefix = "__kiln_derived_";
constexpr llvm::StringLiteral fused_prefix = "__kiln_fused_";

constexpr llvm::StringLiteral fused_functions[] = {
#define KILN_MATH_FUSED(name, signature) #name,
#include "devicelib/fused.def"
};

/// Inlines the definition in the group `prefix` for each call that `wanted` picks. The calls in
/// those definitions are left as they are.
llvm::Error inline_group(compilation& work, llvm::StringRef prefix,
                         llvm::function_ref<bool(const math::function&)> wanted) {
  llvm::Module& module = *work.module;
  llvm::SmallVector<llvm::CallInst*> calls;
  for (const auto& [call, callee] : math::find_calls(module)) {
    if (wanted(*callee)) {
      call->setCalledFunction(module.getOrInsertFunction(callee->symbol(prefix, call->getType()),
                                                         call->getFunctionType()));
      calls.push_back(call);
    }
  }
  if (calls.empty()) {
    return llvm::Error::success();
  }
  if (auto linked = math::link_needed(module, math::device_library()); !linked) {
    return linked.takeError();
  }
  math::rewrite_in_normal_form(module);
  math::settle_contraction(module, work.job.target);

  for (llvm::CallInst* call : calls) {
    llvm::Function* definition = call->getCalledFunction();
    const bool may_approximate = llvm::isa<llvm::FPMathOperator>(call) && call->hasApproxFunc();
    llvm::InlineFunctionInfo info;
    if (!llvm::InlineFunction(*call, info).isSuccess()) {
      return llvm::createStringError("cannot inline " + definition->getName());
    }
    for (llvm::CallBase* inner : info.InlinedCallSites) {
      if (may_approximate && llvm::isa<llvm::FPMathOperator>(inner)) {
        inner->setHasApproxFunc(true);
      }
    }
    if (definition->use_empty()) {
      definition->eraseFromParent();
    }
  }
  return llvm::Error::success();
}

} // namespace

llvm::Error expand_math(compilation& work) {
  llvm::Module& module = *work.module;
  const program::target& target = work.job.target;
  const target_hooks& hooks = hooks_for(target);
  math::reduce_powers(work.kernel());
  if (auto error = inline_group(work, derived_prefix, [&](const math::function& function) {
        return function.origin != math::origin::c && hooks.prefers_library(target, function);
      })) {
    return error;
  }
  math::reduce_powers(work.kernel());

  if (hooks.has_fused_multiply_add(target)) {
    if (auto error = inline_group(work, fused_prefix, [&](const math::function& function) {
          return llvm::is_contained(fused_functions, function.name) &&
                 hooks.prefers_library(target, function);
        })) {
      return error;
    }
  }
  math::settle_free_contraction(work.kernel(), target);
  math::erase_unused_declarations(module);
  return llvm::Error::success();
}

} // namespace kiln::jit
