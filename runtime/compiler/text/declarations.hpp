// Finds the kernels of a text, and the variables that do not live where C++ would put them.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace clang {
class NamedDecl;
} // namespace clang

namespace kiln::rtc {

// The sections that mark variables in the IR: those of KILN_LOCAL and those of `__constant__`.
inline constexpr llvm::StringLiteral local_section = "kiln.local";
inline constexpr llvm::StringLiteral constant_section = "kiln.constant";

struct declarations {
  /// Those that are defined, with each instance of a template.
  llvm::SmallSetVector<const clang::FunctionDecl*, 4> kernels;
  std::vector<std::string> kernel_templates;
  /// The `extern const` and `__constant__` variables that have no initialiser.
  std::vector<const clang::VarDecl*> constants;
};

/// Must see each declaration before code is generated for it.
std::unique_ptr<clang::ASTConsumer> make_declaration_finder(declarations& found);

bool is_annotated(const clang::Decl& declaration, llvm::StringRef text);
bool is_kernel(const clang::FunctionDecl& function);

/// As a program asks for it, such as "md::reverse<float>".
std::string source_name(const clang::NamedDecl& declaration);

} // namespace kiln::rtc
