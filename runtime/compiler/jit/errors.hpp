// Tells a fault in the user's kernel from a fault in Kiln.
#pragma once

#include "jobs/job.hpp"

#include <llvm/Support/Error.h>

namespace kiln::jit {

/// What `invalid_kernel` and `unsupported_kernel` make.
class kernel_error final : public llvm::ErrorInfo<kernel_error> {
public:
  static char ID;

  kernel_error(program::job_status status, std::string text)
      : status(status), text(std::move(text)) {}

  void log(llvm::raw_ostream& out) const override { out << text; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  program::job_status status;
  std::string text;
};

} // namespace kiln::jit
