// Lets a text's own global have a name that the system's headers have taken, such as `y0`.
#include "text/shadowing.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclContextInternals.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <clang/Sema/Sema.h>

namespace kiln::rtc {
namespace {

namespace diag = clang::diag;

std::vector<clang::NamedDecl*> system_declarations(clang::ASTContext& context,
                                                   const std::string& name) {
  std::vector<clang::NamedDecl*> found;
  for (clang::NamedDecl* each :
       context.getTranslationUnitDecl()->lookup(&context.Idents.get(name))) {
    if (!llvm::isa<clang::NamespaceDecl>(each) &&
        context.getSourceManager().isInSystemHeader(each->getCanonicalDecl()->getLocation())) {
      found.push_back(each);
    }
  }
  return found;
}

/// Sema keeps a second list of what has C linkage, and compares each global variable with it.
void forget_c_linkage(clang::ASTContext& context, clang::DeclarationName name) {
  clang::DeclContext& list = *context.getExternCContextDecl();
  for (clang::NamedDecl* each : llvm::to_vector(list.lookup(name))) {
    list.getLookupPtr()->find(name)->second.remove(each);
  }
}

} // namespace

void shadowed_names::consider(const clang::Diagnostic& message) {
  if (!llvm::is_contained<unsigned>(
          {diag::err_ambiguous_reference, diag::err_constexpr_redecl_mismatch,
           diag::err_different_language_linkage, diag::err_ovl_diff_return_type,
           diag::err_redefinition, diag::err_redefinition_different_kind,
           diag::err_redefinition_different_type, diag::err_redefinition_different_typedef,
           diag::err_static_non_static, diag::err_tag_definition_of_typedef,
           diag::err_use_of_tag_name_without_tag, diag::err_using_decl_conflict,
           diag::err_using_decl_conflict_reverse},
          message.getID())) {
    return;
  }
  const clang::SourceManager& sources = message.getSourceManager();
  llvm::SmallString<32> room;
  suspects_.emplace(clang::Lexer::getSpelling(sources.getSpellingLoc(message.getLocation()), room,
                                              sources, clang::LangOptions()));
}

bool shadowed_names::confirm(clang::Sema& sema) {
  const std::size_t before = hidden_.size();
  for (const std::string& name : std::exchange(suspects_, {})) {
    if (!system_declarations(sema.getASTContext(), name).empty()) {
      hidden_.insert(name);
    }
  }
  return hidden_.size() > before;
}

void shadowed_names::hide(clang::Sema& sema) const {
  for (const std::string& name : hidden_) {
    for (clang::NamedDecl* found : system_declarations(sema.getASTContext(), name)) {
      for (clang::Decl* each : found->redecls()) {
        each->clearIdentifierNamespace();
      }
      forget_c_linkage(sema.getASTContext(), found->getDeclName());
    }
  }
}

} // namespace kiln::rtc
