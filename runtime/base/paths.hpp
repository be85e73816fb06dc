// Where this installation's files are, and where its toolchain is.
#pragma once

#include <string>

namespace kiln {

/// The path of the program or library that `address` lies in.
std::string binary_holding(void* address);

/// The folder above the `bin` or `lib` that holds the calling binary. A build tree counts.
const std::string& install_prefix();

/// The prefix of the LLVM that Kiln was built with. ./dev puts every other dependency there too.
const std::string& toolchain_prefix();

std::string spirv_translator_path();

bool path_exists(const std::string& path);

} // namespace kiln
