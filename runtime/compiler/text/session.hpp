// One run of Clang, with its diagnostics and the files that it looks at collected.
#pragma once

#include "jobs/source_job.hpp"

#include <clang/Frontend/FrontendAction.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Option/ArgList.h>

namespace kiln::rtc {

struct clang_setup {
  std::vector<std::string> arguments; ///< They go before the job's own flags.
  /// Paths and contents, which must each be followed by a zero byte.
  std::vector<std::pair<std::string, std::string_view>> files;
};

/// The result refers to `flags`.
llvm::opt::InputArgList parse_flags(const std::vector<std::string>& flags);

/// Runs `action` on `job`. If the flags are valid, `adjust` may change the compiler's options
/// first. Sets the diagnostics and paths of `result`, and returns whether there was no error.
bool run_clang(std::unique_ptr<clang::FrontendAction> action, const program::source_job& job,
               const clang_setup& setup,
               llvm::function_ref<void(clang::CompilerInvocation&)> adjust,
               program::source_result& result);

} // namespace kiln::rtc
