// Describes a function's type so that a program and a codelet can compare theirs.
#pragma once

#include <string>

namespace clang {
class FunctionDecl;
}

namespace kiln::plugin {

/// For example "double (double, const double *)", free of typedefs, `noexcept` and anything that
/// the language version changes. `unknown_signature` while the type is dependent or not deduced.
std::string signature_of(const clang::FunctionDecl& function);

/// A serialised `format::signature_layout`, or nothing if the signature names no class or
/// enumeration. Call it when the translation unit has ended, and its types are complete.
std::string layouts_of(const clang::FunctionDecl& function);

} // namespace kiln::plugin
