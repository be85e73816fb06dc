// Says where something is in a kernel, in the user's names.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit {

/// A function's qualified name, without its parameters.
std::string readable_name(llvm::StringRef symbol);

/// One line for each inlined call around `place`, innermost first, each starting with a newline.
/// Empty if the code was compiled without -g.
std::string inlined_stack(const llvm::Instruction& place);

/// The same for code without -g too, where it falls back on the shortest chain of calls, as they
/// were before inlining, to an instruction that `resembles` the one at `place`.
std::string call_chain(compilation& work, const llvm::Instruction& place,
                       llvm::function_ref<bool(const llvm::Instruction&)> resembles);

} // namespace kiln::jit
