// Spells a function's type so that a program and a codelet can compare theirs.
#pragma once

#include "base/format/record.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>

#include <string>

namespace kiln::plugin {

/// For example "double (double, const double *)", free of typedefs, `noexcept` and anything that
/// the language version changes. `unknown_signature` while the type is dependent or not deduced.
inline std::string signature_of(const clang::FunctionDecl& function) {
  const auto* type = function.getType().getCanonicalType()->getAs<clang::FunctionProtoType>();
  if (type == nullptr || type->isDependentType() || type->getReturnType()->isUndeducedType()) {
    return std::string(format::unknown_signature);
  }
  clang::PrintingPolicy policy{clang::LangOptions{}};
  policy.adjustForCPlusPlus();
  policy.PrintCanonicalTypes = true;
  policy.AnonymousTagLocations = false;
  policy.UsePreferredNames = false;

  std::string text = type->getReturnType().getUnqualifiedType().getAsString(policy) + " (";
  const char* separator = "";
  for (const clang::QualType parameter : type->getParamTypes()) {
    text += separator + parameter.getAsString(policy);
    separator = ", ";
  }
  return text + ")";
}

} // namespace kiln::plugin
