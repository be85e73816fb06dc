// Loads the libraries that use LLVM into a process that may hold another release of it.
#pragma once

#include <string>

namespace kiln {

/// `dlopen`, for a library that stays loaded and whose symbols stay its own.
void* open_library(const std::string& path);

} // namespace kiln
