// Finds the captures that the runtime must see in a kernel's closure.
#pragma once

#include "base/format/record.hpp"

#include <clang/AST/Type.h>

namespace kiln::plugin {

/// Sets the closure's size, alignment and captures in `kernel`. Reports errors through Clang.
void describe_closure(clang::ASTContext& context, clang::QualType closure, format::record& kernel);

/// Those of one object at `offset` in a closure, perhaps as if a `specialized` held it.
std::vector<format::capture> captures_of(clang::ASTContext& context, clang::QualType type,
                                         std::uint64_t offset, bool is_specialized);

} // namespace kiln::plugin
