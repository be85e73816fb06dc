// The flags with which kiln++ and the run-time compiler find the same headers.
#pragma once

#include <string>
#include <vector>

namespace kiln {

/// The clang++ that Kiln was built against.
std::string clang_path();

/// Selects the C and C++ standard libraries. Needed to compile and to link.
std::vector<std::string> standard_library_flags();

/// Finds Kiln's headers and defines its macros.
std::vector<std::string> sycl_flags();

} // namespace kiln
