// Refuses the captures that a byte-for-byte copy to a device would break.
#pragma once

#include <clang/AST/Type.h>

namespace clang {
class ParmVarDecl;
class Sema;
} // namespace clang

namespace kiln::plugin {

/// Reports, through Clang, each reference that a lambda in `closure` captures and each object whose
/// type is not device-copyable.
void check_captures(clang::Sema& sema, clang::QualType closure);

/// The same for a parameter of a kernel that is a function.
void check_parameter(clang::Sema& sema, const clang::ParmVarDecl& parameter);

/// An error that says `message`.
void report_error(const clang::ASTContext& context, clang::SourceLocation where,
                  const std::string& message);

} // namespace kiln::plugin
