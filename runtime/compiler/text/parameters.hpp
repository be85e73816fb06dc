// Describes a kernel's parameters, so that the runtime can check and place its arguments.
#pragma once

#include "base/format/parameters.hpp"

#include <clang/AST/Decl.h>

namespace kiln::rtc {

abi::scalar_kind scalar_kind_of(clang::QualType type);

/// Lays the parameters out as a closure, and sets its size, alignment and captures in `kernel`.
std::vector<format::kernel_parameter> describe_parameters(const clang::FunctionDecl& function,
                                                          format::record& kernel);

} // namespace kiln::rtc
