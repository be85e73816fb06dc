// Lets Clang, which compiles for the host's processor, parse `asm` statements that hold PTX.
#pragma once

#include "outline/attribute_tokens.hpp"

namespace kiln::plugin {

/// Turns each of PTX's kinds of register into "r", and `%laneid` into `%%laneid`. Unless
/// `is_all_ptx`, it changes only a statement that names one of PTX's types, as `mov.u32` does.
token_watcher watch_inline_ptx(clang::Preprocessor& preprocessor, bool is_all_ptx);

} // namespace kiln::plugin
