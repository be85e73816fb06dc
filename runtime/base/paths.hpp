// Where this installation's files are, and where its toolchain is.
#pragma once

#include <string>

namespace kiln {

/// The path of the program or library that `address` lies in.
std::string binary_holding(void* address);

/// The folder above the `bin` or `lib` that holds the calling binary. A build tree counts.
const std::string& install_prefix();

/// Whether this is a folder that `kiln bundle` made. Nothing in one ever changes.
bool is_bundle();

/// The prefix of the LLVM that Kiln was built with. ./dev puts every other dependency there too. A
/// bundle is its own.
const std::string& toolchain_prefix();

std::string spirv_translator_path();

/// Where a bundle has what an installation lacks or finds elsewhere.
namespace bundled {
inline constexpr const char* marker = "/lib/kiln/bundled";
inline constexpr const char* llvm = "/lib/libLLVM-kiln.so";
inline constexpr const char* spirv_translator = "/libexec/llvm-spirv";
inline constexpr const char* standard_headers = "/lib/kiln/standard";
inline constexpr const char* cache = "/share/kiln/cache";
} // namespace bundled

/// Stands for `install_prefix` in what must outlast a move: precompiled headers and the cache.
inline const char* const portable_prefix = "/kiln/home";
/// Each leaves alone a path that is outside the installation.
std::string to_portable(const std::string& path);
std::string from_portable(const std::string& path);

bool path_exists(const std::string& path);

} // namespace kiln
