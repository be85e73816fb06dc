// Where this installation's files are, and where its toolchain is.
#pragma once

#include <optional>
#include <string>

namespace kiln {

/// A program or library in this process.
struct loaded_binary {
  const char* name;     ///< As the loader has it: empty for the program.
  std::size_t position; ///< In the order of loading.
};
/// Unlike `dladdr`, it does not go through the symbols, of which LLVM has 40,000.
std::optional<loaded_binary> binary_at(const void* address);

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
