// The plugin's front end: annotates kernel entries and SYCL_EXTERNAL functions for the IR pass.
#include "annotations.hpp"
#include "frontend/device_pass.hpp"
#include "frontend/external_types.hpp"
#include "frontend/identify_kernel.hpp"
#include "frontend/name_clashes.hpp"
#include "outline/attribute_tokens.hpp"
#include "outline/capture_check.hpp"
#include "outline/closure_layout.hpp"
#include "outline/ptx_tokens.hpp"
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
  explicit entry_annotator(parse_kind kind) : kind_(kind) {}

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

  /// A type may be device-copyable only as the device sees it, so the last parse judges.
  void HandleTranslationUnit(clang::ASTContext&) override {
    if (kind_ == parse_kind::host) {
      end_host_parse();
    }
    if (!unchecked_.empty() && !needs_device_pass()) {
      for (const clang::QualType closure : std::exchange(unchecked_, {})) {
        check_captures(*sema_, closure);
      }
    }
  }

private:
  void describe(clang::FunctionDecl& entry) {
    clang::ASTContext& context = entry.getASTContext();
    format::record kernel;
    kernel.is_kernel = true;
    kernel.name = kernel_name(context, entry.getTemplateSpecializationArgs()->get(0).getAsType());
    const clang::QualType closure = entry.getParamDecl(0)->getType()->getPointeeType();
    if (kind_ == parse_kind::host) {
      unchecked_.push_back(closure);
    } else {
      check_captures(*sema_, closure);
    }
    if (kind_ != parse_kind::only) {
      annotate(entry, identity_annotation.str() + format::serialize(identify_kernel(entry)));
    }
    describe_closure(context, closure, kernel);
    annotate(entry, layout_annotation.str() + format::write_record(kernel));
  }

  parse_kind kind_;
  clang::Sema* sema_ = nullptr;
  std::vector<clang::QualType> unchecked_;
};

class kiln_action final : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    const parse_kind kind = plan_parses(compiler);
    if (kind == parse_kind::only) {
      watch_for_name_clashes(compiler);
    }
    use_precompiled_sycl(compiler);
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.setTokenWatcher(
        [attributes = watch_kernel_attributes(preprocessor),
         ptx = watch_inline_ptx(preprocessor, false)](const clang::Token& token) mutable {
          attributes(token);
          ptx(token);
        });
    std::vector<std::unique_ptr<clang::ASTConsumer>> annotators;
    annotators.push_back(std::make_unique<entry_annotator>(kind));
    annotators.push_back(make_external_type_annotator());
    return std::make_unique<clang::MultiplexConsumer>(std::move(annotators));
  }

  bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>&) override {
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }
};

bool is_device_global(const clang::Decl& declaration) {
  const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
  const auto* type = variable != nullptr ? variable->getType()->getAsCXXRecordDecl() : nullptr;
  return type != nullptr && type->getName() == "device_global";
}

struct external_attribute final : clang::ParsedAttrInfo {
  external_attribute() {
    static constexpr Spelling spellings[] = {{clang::AttributeCommonInfo::AS_GNU, "kiln_external"}};
    Spellings = spellings;
  }

  AttrHandling handleDeclAttribute(clang::Sema&, clang::Decl* declaration,
                                   const clang::ParsedAttr&) const override {
    auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (is_device_global(*declaration)) {
      return AttributeApplied; // Files share one through the host's linker, with or without this.
    }
    if (function == nullptr) {
      report_error(declaration->getASTContext(), declaration->getLocation(),
                   "SYCL_EXTERNAL applies only to functions and to a device_global");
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
