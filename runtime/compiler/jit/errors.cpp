// Tells a fault in the user's kernel from a fault in Kiln.
#include "jit/errors.hpp"

#include "jit/stage.hpp"

namespace kiln::jit {

char kernel_error::ID;

llvm::Error invalid_kernel(const llvm::Twine& message) {
  return llvm::make_error<kernel_error>(program::job_status::invalid_kernel, message.str());
}

llvm::Error unsupported_kernel(const llvm::Twine& message) {
  return llvm::make_error<kernel_error>(program::job_status::unsupported_kernel, message.str());
}

} // namespace kiln::jit
