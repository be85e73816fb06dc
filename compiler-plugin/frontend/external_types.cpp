// Annotates SYCL_EXTERNAL functions with the layouts of the types in their signatures.
//
// A type may be defined after the function is declared, so this waits for the end of the file.
#include "frontend/external_types.hpp"

#include "annotations.hpp"
#include "outline/signature.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTMutationListener.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclGroup.h>
#include <llvm/ADT/SetVector.h>

namespace kiln::plugin {
namespace {

bool is_external(const clang::FunctionDecl& function) {
  return llvm::any_of(function.specific_attrs<clang::AnnotateAttr>(), [](const auto* annotation) {
    return annotation->getAnnotation().starts_with(external_annotation);
  });
}

/// Finds the functions as they are defined or used: a search would load all of a precompiled
/// header.
class external_type_annotator final : public clang::ASTConsumer, clang::ASTMutationListener {
  clang::ASTMutationListener* GetASTMutationListener() override { return this; }

  void DeclarationMarkedUsed(const clang::Decl* declaration) override {
    if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
      note(*function);
    }
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (const clang::Decl* declaration : group) {
      search(*declaration);
    }
    return true;
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) {
      return;
    }
    for (const clang::FunctionDecl* function : functions_) {
      const std::string layouts = layouts_of(*function->getMostRecentDecl());
      if (layouts.empty()) {
        continue;
      }
      for (clang::FunctionDecl* declaration : function->redecls()) {
        declaration->addAttr(clang::AnnotateAttr::CreateImplicit(
            context, types_annotation.str() + layouts, nullptr, 0));
      }
    }
  }

  void search(const clang::Decl& declaration) {
    if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
      note(*function);
    } else if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
      for (const clang::Decl* inner : llvm::cast<clang::DeclContext>(declaration).noload_decls()) {
        search(*inner);
      }
    }
  }

  void note(const clang::FunctionDecl& function) {
    if (is_external(function) && !function.isTemplated()) {
      functions_.insert(function.getCanonicalDecl());
    }
  }

  llvm::SetVector<const clang::FunctionDecl*> functions_;
};

} // namespace

std::unique_ptr<clang::ASTConsumer> make_external_type_annotator() {
  return std::make_unique<external_type_annotator>();
}

} // namespace kiln::plugin
