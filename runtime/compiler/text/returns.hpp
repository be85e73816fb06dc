// Keeps a function of a text from running off its end without returning a value.
#pragma once

namespace clang {
class CompilerInvocation;
class DiagnosticsEngine;
} // namespace clang
namespace llvm {
class Module;
}

namespace kiln::rtc {

/// Makes each missing return that Clang reports an error, whatever the flags.
void require_returns(clang::DiagnosticsEngine& diagnostics);

/// Clang reports none in a system header, under a pragma, or after a switch over all enumerators.
/// The first of these has it mark each such end, and the second makes a work-item fail there.
void mark_open_ends(clang::CompilerInvocation& invocation);
void trap_at_marked_ends(llvm::Module& module);

} // namespace kiln::rtc
