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

bool is_at(const clang::Decl& declared, const std::set<clang::SourceLocation>& places) {
  return llvm::any_of(declared.redecls(), [&](const clang::Decl* each) {
    return places.contains(each->getLocation());
  });
}

/// Sema keeps a second list of what has C linkage, and compares each global variable with it.
void forget_c_linkage(clang::ASTContext& context, clang::DeclarationName name) {
  clang::DeclContext& list = *context.getExternCContextDecl();
  for (clang::NamedDecl* each : llvm::to_vector(list.lookup(name))) {
    list.getLookupPtr()->find(name)->second.remove(each);
  }
}

} // namespace

void shadowed_names::consider(clang::DiagnosticsEngine::Level level,
                              const clang::Diagnostic& message) {
  if (level == clang::DiagnosticsEngine::Note && awaiting_note_ != nullptr) {
    awaiting_note_->insert(message.getLocation());
  }
  awaiting_note_ = nullptr;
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
  places& clashing = suspects_[std::string(clang::Lexer::getSpelling(
      sources.getSpellingLoc(message.getLocation()), room, sources, clang::LangOptions()))];
  if (llvm::is_contained<unsigned>({diag::err_constexpr_redecl_mismatch,
                                    diag::err_ovl_diff_return_type, diag::err_redefinition,
                                    diag::err_static_non_static},
                                   message.getID())) {
    awaiting_note_ = &clashing;
  }
}

bool shadowed_names::confirm(clang::Sema& sema) {
  awaiting_note_ = nullptr;
  const auto before = hidden_;
  for (const auto& [name, clashing] : std::exchange(suspects_, {})) {
    const auto declared = system_declarations(sema.getASTContext(), name);
    const auto known = hidden_.find(name);
    if (declared.empty() || (known != hidden_.end() && known->second.empty())) {
      continue;
    }
    places& hidden = hidden_[name];
    const std::size_t count = hidden.size();
    for (const clang::NamedDecl* each : declared) {
      if (each->getAsFunction() != nullptr && is_at(*each, clashing)) {
        hidden.insert(each->getCanonicalDecl()->getLocation());
      }
    }
    if (hidden.size() == count) {
      hidden.clear();
    }
  }
  return hidden_ != before;
}

void shadowed_names::hide(clang::Sema& sema) const {
  for (const auto& [name, clashing] : hidden_) {
    for (clang::NamedDecl* found : system_declarations(sema.getASTContext(), name)) {
      if (!clashing.empty() && !is_at(*found, clashing)) {
        continue;
      }
      for (clang::Decl* each : found->redecls()) {
        each->clearIdentifierNamespace();
      }
      forget_c_linkage(sema.getASTContext(), found->getDeclName());
    }
  }
}

} // namespace kiln::rtc
