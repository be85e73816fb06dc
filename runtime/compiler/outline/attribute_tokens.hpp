// Gives effect to `[[sycl::reqd_work_group_size(...)]]` and the other kernel attributes.
#pragma once

#include <llvm/ADT/FunctionExtras.h>

namespace clang {
class Preprocessor;
class Token;
} // namespace clang

namespace kiln::plugin {

/// For `Preprocessor::setTokenWatcher`, which takes only one.
using token_watcher = llvm::unique_function<void(const clang::Token&)>;

/// After a lambda's parameters an attribute belongs to the function's type, where Clang lets no
/// plugin handle it. So the attributes are declared as ignored, and this watches the tokens go by:
/// it copies each one's arguments into a call to `abi::declare_attribute` at the top of the body
/// that follows, where they are instantiated and evaluated like any other constant expression.
token_watcher watch_kernel_attributes(clang::Preprocessor& preprocessor);

} // namespace kiln::plugin
