// The plugin's front end: annotates kernel entries and SYCL_EXTERNAL functions for the IR pass.
#include "annotations.hpp"
#include "frontend/attribute_tokens.hpp"
#include "frontend/capture_check.hpp"
#include "frontend/closure_layout.hpp"
#include "frontend/external_types.hpp"
#include "outline/signature.hpp"
#include "precompiled/header_cache.hpp"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Sema/SemaConsumer.h>
#include <llvm/Support/Path.h>

namespace kiln::plugin {
namespace {

void annotate(clang::Decl& declaration, const std::string& text) {
  declaration.addAttr(
      clang::AnnotateAttr::CreateImplicit(declaration.getASTContext(), text, nullptr, 0));
}

bool is_kernel_entry(const clang::FunctionDecl& function) {
  return function.getTemplateSpecializationArgs() != nullptr &&
         llvm::any_of(function.specific_attrs<clang::AnnotateAttr>(), [](const auto* annotation) {
           return annotation->getAnnotation() == entry_annotation;
         });
}

/// A lambda is named after its function and its place, without the folder: builds are the same
/// wherever they run.
std::string kernel_name(const clang::ASTContext& context, clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record != nullptr && record->isLambda()) {
    const clang::PresumedLoc where =
        context.getSourceManager().getPresumedLoc(record->getLocation());
    std::string name = "lambda at " + llvm::sys::path::filename(where.getFilename()).str() + ":" +
                       std::to_string(where.getLine());
    for (const auto* scope = record->getParent(); scope != nullptr; scope = scope->getParent()) {
      const auto* function = llvm::dyn_cast<clang::FunctionDecl>(scope);
      if (function != nullptr && !clang::isLambdaCallOperator(scope)) {
        return name + " in " + function->getNameAsString();
      }
    }
    return name;
  }
  // A wrapper such as kiln::link's is named after the lambda inside it.
  if (const auto* wrapper = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(record);
      wrapper != nullptr && wrapper->getQualifiedNameAsString().starts_with("sycl::")) {
    const clang::TemplateArgument& first = wrapper->getTemplateArgs()[0];
    if (first.getKind() == clang::TemplateArgument::Type) {
      return kernel_name(context, first.getAsType());
    }
  }
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  return type.getCanonicalType().getUnqualifiedType().getAsString(policy);
}

/// Runs before code generation, which reads annotations when the translation unit ends.
class entry_annotator final : public clang::SemaConsumer {
public:
  void InitializeSema(clang::Sema& sema) override { sema_ = &sema; }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function != nullptr && !function->isInvalidDecl() && is_kernel_entry(*function)) {
        describe(*function);
      }
    }
    return true;
  }

private:
  void describe(clang::FunctionDecl& entry) {
    clang::ASTContext& context = entry.getASTContext();
    format::record kernel;
    kernel.is_kernel = true;
    kernel.name = kernel_name(context, entry.getTemplateSpecializationArgs()->get(0).getAsType());
    const clang::QualType closure = entry.getParamDecl(0)->getType()->getPointeeType();
    check_captures(*sema_, closure);
    describe_closure(context, closure, kernel);
    annotate(entry, layout_annotation.str() + format::write_record(kernel));
  }

  clang::Sema* sema_ = nullptr;
};

class kiln_action final : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    use_precompiled_sycl(compiler);
    watch_kernel_attributes(compiler.getPreprocessor());
    std::vector<std::unique_ptr<clang::ASTConsumer>> annotators;
    annotators.push_back(std::make_unique<entry_annotator>());
    annotators.push_back(make_external_type_annotator());
    return std::make_unique<clang::MultiplexConsumer>(std::move(annotators));
  }

  bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>&) override {
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }
};

struct external_attribute final : clang::ParsedAttrInfo {
  external_attribute() {
    static constexpr Spelling spellings[] = {{clang::AttributeCommonInfo::AS_GNU, "kiln_external"}};
    Spellings = spellings;
  }

  AttrHandling handleDeclAttribute(clang::Sema&, clang::Decl* declaration,
                                   const clang::ParsedAttr&) const override {
    auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function == nullptr) {
      report_error(declaration->getASTContext(), declaration->getLocation(),
                   "SYCL_EXTERNAL applies only to functions");
      return AttributeNotApplied;
    }
    annotate(*function, external_annotation.str() + signature_of(*function));
    return AttributeApplied;
  }
};

const clang::FrontendPluginRegistry::Add<kiln_action> action("kiln", "outlines SYCL kernels");
const clang::ParsedAttrInfoRegistry::Add<external_attribute> attribute("kiln_external", "");

} // namespace
} // namespace kiln::plugin
