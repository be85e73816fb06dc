// One run of Clang, with its diagnostics and the files that it looks at collected.
#pragma once

#include "jobs/source_job.hpp"

#include <clang/Frontend/FrontendAction.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace kiln::rtc {

/// Runs `action` on `job`, with `arguments` before the job's own flags. `adjust` may change the
/// compiler's options first. Sets the diagnostics and paths of `result`, and returns whether there
/// was no error.
bool run_clang(std::unique_ptr<clang::FrontendAction> action, const program::source_job& job,
               const std::vector<std::string>& arguments,
               llvm::function_ref<void(clang::CompilerInvocation&)> adjust,
               program::source_result& result);

} // namespace kiln::rtc
