// The annotations through which the front end tells the IR pass what it found in the AST.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace kiln::plugin {

/// On a kernel entry, from KILN_KERNEL_ENTRY.
inline constexpr llvm::StringLiteral entry_annotation = "kiln.entry";
/// On a kernel entry; a record with the kernel's name and its closure's layout follows.
inline constexpr llvm::StringLiteral layout_annotation = "kiln.layout:";
/// On a kernel entry, under --dpcpp; a serialised `kernel_identity` follows.
inline constexpr llvm::StringLiteral identity_annotation = "kiln.identity:";
/// On a SYCL_EXTERNAL function; its signature follows.
inline constexpr llvm::StringLiteral external_annotation = "kiln.external:";
/// On a SYCL_EXTERNAL function; the layouts of the types in its signature follow.
inline constexpr llvm::StringLiteral types_annotation = "kiln.types:";

} // namespace kiln::plugin
