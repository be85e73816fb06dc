// Shows Clang the installation at `portable_prefix`, so that a precompiled header names no place
// that can change.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

namespace kiln::rtc {

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
with_portable_paths(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> real);

/// Puts the installation's real place in the messages from `first` on.
void spell_out_portable_paths(std::string& messages, std::size_t first);

} // namespace kiln::rtc
