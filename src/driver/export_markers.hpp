// Keeps the plugin's link markers out of a shared library's undefined symbols.
#pragma once

#include <string>
#include <vector>

namespace kiln::driver {

/// An object names a marker for each SYCL_EXTERNAL function that it calls, so that the linker takes
/// the function from an archive. Where only a codelet will define it, the marker stays undefined.
/// That is harmless in an executable, but no program would link against such a library.
///
/// Returns the path of a linker script that defines the markers left undefined by the files among
/// `arguments`, or an empty string if they have none. It can be read until the process ends.
std::string script_for_markers(const std::vector<std::string>& arguments);

} // namespace kiln::driver
