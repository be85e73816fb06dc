// Names a kernel, and lists its closure's members, in the same way in both parses of a file.
#pragma once

#include "kernel_identity.hpp"

namespace clang {
class FunctionDecl;
}

namespace kiln::plugin {

kernel_identity identify_kernel(const clang::FunctionDecl& entry);

} // namespace kiln::plugin
