// The optimiser deletes each path that runs off the end of a function, and the kernel with it.
#include "text/returns.hpp"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace kiln::rtc {
namespace {

namespace diag = clang::diag;

/// Clang's number for the check, SanitizerHandler::MissingReturn, which no public header has.
constexpr std::uint64_t missing_return_check = 11;

/// What -w does, but so that a single warning can be turned on again.
void ignore_each_warning(clang::DiagnosticsEngine& diagnostics) {
  using ids = clang::DiagnosticIDs;
  diagnostics.setIgnoreAllWarnings(false);
  std::vector<diag::kind> all;
  ids::getAllDiagnostics(diag::Flavor::WarningOrError, all);
  for (const diag::kind each : all) {
    if (ids::isBuiltinWarningOrExtension(each) && !ids::isDefaultMappingAsError(each)) {
      diagnostics.setSeverity(each, diag::Severity::Ignored, {});
    }
  }
}

} // namespace

void require_returns(clang::DiagnosticsEngine& diagnostics) {
  if (diagnostics.getIgnoreAllWarnings()) {
    ignore_each_warning(diagnostics);
  }
  for (const diag::kind missing :
       {diag::warn_falloff_nonvoid_function, diag::warn_maybe_falloff_nonvoid_function,
        diag::warn_falloff_nonvoid_lambda, diag::warn_maybe_falloff_nonvoid_lambda,
        diag::ext_return_missing_expr}) {
    diagnostics.setSeverity(missing, diag::Severity::Error, {});
  }
}

void mark_open_ends(clang::CompilerInvocation& invocation) {
  invocation.getLangOpts().Sanitize.set(clang::SanitizerKind::Return, true);
  invocation.getCodeGenOpts().SanitizeTrap.set(clang::SanitizerKind::Return, true);
}

void trap_at_marked_ends(llvm::Module& module) {
  llvm::Function* mark = module.getFunction("llvm.ubsantrap");
  if (mark == nullptr) {
    return;
  }
  // The outliner removes a sanitizer's checks, and keeps a plain trap.
  for (llvm::User* user : llvm::make_early_inc_range(mark->users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    if (llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->equalsInt(missing_return_check)) {
      llvm::IRBuilder<>(call).CreateIntrinsic(llvm::Intrinsic::trap, {}, {});
      call->eraseFromParent();
    }
  }
}

} // namespace kiln::rtc
