// Tells which of Kiln's functions the program was linked to call.
#pragma once

#include <initializer_list>
#include <string_view>

namespace kiln {

/// Whether the executable, or a loaded library that needs libkiln, has a dynamic symbol whose name
/// holds one of these.
bool program_imports(std::initializer_list<std::string_view> parts);

} // namespace kiln
