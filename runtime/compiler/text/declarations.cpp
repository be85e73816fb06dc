// Finds the kernels of a text, and the variables that do not live where C++ would put them.
#include "text/declarations.hpp"

#include "base/abi.hpp"
#include "base/text.hpp"
#include "outline/capture_check.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/ParsedAttrInfo.h>

namespace kiln::rtc {
namespace {

using clang::VarDecl;

void refuse(const clang::NamedDecl& declaration, const std::string& why) {
  plugin::report_error(declaration.getASTContext(), declaration.getLocation(),
                       concat("'", declaration.getNameAsString(), "' ", why));
}

/// A keyword would not do: `static` and `extern` may stand beside it.
struct local_attribute final : clang::ParsedAttrInfo {
  local_attribute() {
    static constexpr Spelling spellings[] = {{clang::AttributeCommonInfo::AS_GNU, "kiln_local"}};
    Spellings = spellings;
  }

  AttrHandling handleDeclAttribute(clang::Sema&, clang::Decl* declaration,
                                   const clang::ParsedAttr&) const override {
    auto* variable = llvm::dyn_cast<VarDecl>(declaration);
    if (variable == nullptr || llvm::isa<clang::ParmVarDecl>(variable)) {
      plugin::report_error(declaration->getASTContext(), declaration->getLocation(),
                           "only a variable can be in local memory, not a parameter or a member");
      return AttributeNotApplied;
    }
    if (variable->hasLocalStorage()) {
      variable->setStorageClass(clang::SC_Static);
    }
    variable->addAttr(clang::SectionAttr::CreateImplicit(variable->getASTContext(), local_section));
    return AttributeApplied;
  }
};

const clang::ParsedAttrInfoRegistry::Add<local_attribute> registration("kiln_local", "");

bool is_in(llvm::StringRef section, const VarDecl& variable) {
  const auto* mark = variable.getAttr<clang::SectionAttr>();
  return mark != nullptr && mark->getName() == section;
}

/// C++ gives a variable of a class type a call to its default constructor.
bool has_written_initializer(const VarDecl& variable) {
  const auto* call = llvm::dyn_cast_or_null<clang::CXXConstructExpr>(
      variable.hasInit() ? variable.getInit()->IgnoreImplicit() : nullptr);
  return variable.hasInit() && (call == nullptr || variable.getInitStyle() != VarDecl::CallInit ||
                                call->getParenOrBraceRange().isValid());
}

/// Like the elements of a local accessor, it is never constructed.
void prepare_local(VarDecl& variable) {
  const clang::ASTContext& context = variable.getASTContext();
  if (has_written_initializer(variable)) {
    refuse(variable, "is in local memory, so it cannot have an initialiser; assign to it, and then "
                     "wait at a barrier");
  } else if (variable.needsDestruction(context) != clang::QualType::DK_none) {
    refuse(variable, "is in local memory, so its type must be trivially destructible");
  } else if (std::cmp_greater(context.getDeclAlign(&variable).getQuantity(),
                              abi::local_memory_alignment)) {
    refuse(variable, concat("is in local memory, which is aligned to at most ",
                            abi::local_memory_alignment, " bytes"));
  } else {
    variable.setInit(nullptr);
  }
}

class declaration_finder final : public clang::ASTConsumer {
public:
  explicit declaration_finder(declarations& found) : found_(found) {}

private:
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      search(*declaration);
    }
    return true;
  }

  void HandleCXXStaticMemberVarInstantiation(VarDecl* variable) override { search(*variable); }

  /// A function is the context of its variables and its lambdas, so no statement is visited.
  void search(clang::Decl& declaration) {
    if (declaration.isInvalidDecl()) {
      return;
    }
    if (const auto* pattern = llvm::dyn_cast<clang::TemplateDecl>(&declaration)) {
      if (pattern->getTemplatedDecl() != nullptr) {
        search(*pattern->getTemplatedDecl());
      }
    } else if (auto* variable = llvm::dyn_cast<VarDecl>(&declaration)) {
      note(*variable);
    } else if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
      note(*function);
    }
    if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
      for (clang::Decl* inner : scope->noload_decls()) {
        search(*inner);
      }
    }
  }

  void note(VarDecl& variable) {
    if (variable.isTemplated()) {
      return;
    }
    // In the text itself, one section could not hold both `const` variables and others.
    if (is_annotated(variable, constant_section)) {
      variable.dropAttr<clang::AnnotateAttr>();
      variable.addAttr(
          clang::SectionAttr::CreateImplicit(variable.getASTContext(), constant_section));
    }
    if (is_in(local_section, variable)) {
      prepare_local(variable);
    } else if (is_in(constant_section, variable)
                   ? !has_written_initializer(variable)
                   : variable.hasExternalStorage() && !variable.hasInit() &&
                         variable.getType().isConstant(variable.getASTContext())) {
      found_.constants.push_back(&variable);
    }
  }

  void note(const clang::FunctionDecl& function) {
    if (!is_kernel(function) || !function.doesThisDeclarationHaveABody()) {
      return;
    }
    if (!function.isTemplated()) {
      found_.kernels.insert(&function);
    } else if (std::string name = source_name(function);
               !llvm::is_contained(found_.kernel_templates, name)) {
      found_.kernel_templates.push_back(std::move(name));
    }
  }

  declarations& found_;
};

} // namespace

std::unique_ptr<clang::ASTConsumer> make_declaration_finder(declarations& found) {
  return std::make_unique<declaration_finder>(found);
}

bool is_annotated(const clang::Decl& declaration, llvm::StringRef text) {
  return llvm::any_of(declaration.specific_attrs<clang::AnnotateAttr>(),
                      [&](const auto* mark) { return mark->getAnnotation() == text; });
}

bool is_kernel(const clang::FunctionDecl& function) {
  constexpr llvm::StringLiteral mark = "kiln.kernel";
  // An explicit specialisation inherits no attribute.
  const clang::FunctionTemplateDecl* primary = function.getPrimaryTemplate();
  return is_annotated(function, mark) ||
         (primary != nullptr && is_annotated(*primary->getTemplatedDecl(), mark));
}

std::string source_name(const clang::NamedDecl& declaration) {
  clang::PrintingPolicy policy = declaration.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.AnonymousTagLocations = false;
  std::string name;
  llvm::raw_string_ostream out(name);
  declaration.getNameForDiagnostic(out, policy, /*Qualified=*/true);
  return name;
}

} // namespace kiln::rtc
