// The flags with which kiln++ and the run-time compiler find the same headers.
#pragma once

#include <string>
#include <vector>

namespace kiln {

/// The clang++ that Kiln was built against.
std::string clang_path();

/// Such as "19".
std::string llvm_major_version();

/// Selects the C and C++ standard libraries. Needed to compile and to link.
std::vector<std::string> standard_library_flags();

/// Finds Kiln's headers under `prefix`, and defines its macros.
std::vector<std::string> sycl_flags(const std::string& prefix);

/// A folder of the toolchain's own standard headers, and its name among a bundle's.
struct standard_headers {
  std::string in_toolchain;
  std::string name;
};
/// In the order of the search. Some are inside others.
std::vector<standard_headers> standard_header_folders();

} // namespace kiln
