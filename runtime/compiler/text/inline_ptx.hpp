// Inline PTX in CUDA text. A few instructions run on every device, and the rest on NVIDIA's.
#pragma once

#include <memory>

namespace clang {
class ASTConsumer;
class CodeGenerator;
} // namespace clang

namespace llvm {
class Module;
}

namespace kiln::rtc {

/// Has `generator`, which must come after it, generate the prelude's instructions if the text turns
/// out to have `asm`. They would be a quarter of a short text's time.
std::unique_ptr<clang::ASTConsumer> make_instruction_supplier(clang::CodeGenerator& generator,
                                                              const bool& has_asm);

/// `mov` packs and unpacks. Any other `op.a.b` becomes a call to the prelude's `__kiln_ptx_op_a_b`,
/// if it has one.
void lower_inline_ptx(llvm::Module& module);

} // namespace kiln::rtc
