// Refuses the captures that a byte-for-byte copy to a device would break.
#include "outline/capture_check.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

namespace kiln::plugin {
namespace {

/// The capture or member of the user's through which the kernel holds an object.
struct holder {
  std::string name;
  clang::SourceLocation where;
};

bool is_sycl_type(const clang::CXXRecordDecl& record) {
  const clang::NamespaceDecl* outermost = nullptr;
  for (const clang::DeclContext* scope = &record; scope != nullptr; scope = scope->getParent()) {
    if (const auto* space = llvm::dyn_cast<clang::NamespaceDecl>(scope)) {
      outermost = space;
    }
  }
  return outermost != nullptr && outermost->getName() == "sycl";
}

bool copies_or_destroys_by_hand(const clang::CXXRecordDecl& record) {
  return llvm::any_of(record.methods(), [](const clang::CXXMethodDecl* method) {
    const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(method);
    return method->isUserProvided() &&
           (llvm::isa<clang::CXXDestructorDecl>(method) ||
            (constructor != nullptr && constructor->isCopyConstructor()));
  });
}

template <typename Declaration>
Declaration* find_in(clang::Sema& sema, clang::DeclContext* scope, const char* name) {
  clang::LookupResult found(sema, &sema.Context.Idents.get(name), {},
                            clang::Sema::LookupOrdinaryName);
  return scope != nullptr && sema.LookupQualifiedName(found, scope)
             ? found.getAsSingle<Declaration>()
             : nullptr;
}

/// Evaluates `sycl::is_device_copyable<type>::value`.
bool is_declared_copyable(clang::Sema& sema, clang::QualType type, clang::SourceLocation where) {
  auto* space = find_in<clang::NamespaceDecl>(sema, sema.Context.getTranslationUnitDecl(), "sycl");
  auto* trait = find_in<clang::ClassTemplateDecl>(sema, space, "is_device_copyable");
  if (trait == nullptr) {
    return false;
  }
  clang::TemplateArgumentListInfo arguments(where, where);
  arguments.addArgument({type, sema.Context.getTrivialTypeSourceInfo(type, where)});
  const clang::QualType instance =
      sema.CheckTemplateIdType(clang::TemplateName(trait), where, arguments);
  if (instance.isNull() || !sema.isCompleteType(where, instance)) {
    return false;
  }
  auto* value = find_in<clang::VarDecl>(sema, instance->getAsCXXRecordDecl(), "value");
  if (value == nullptr) {
    return false;
  }
  sema.MarkVariableReferenced(where, value); // Instantiates its initialiser.
  const clang::APValue* result = value->hasInit() ? value->evaluateValue() : nullptr;
  return result != nullptr && result->isInt() && result->getInt().getBoolValue();
}

void check(clang::Sema& sema, clang::QualType type, const holder& owner);

void check_lambda(clang::Sema& sema, const clang::CXXRecordDecl& lambda) {
  for (const auto [capture, field] : llvm::zip(lambda.captures(), lambda.fields())) {
    const holder owner{capture.capturesVariable() ? capture.getCapturedVar()->getNameAsString()
                                                  : "*this",
                       capture.getLocation()};
    if (capture.getCaptureKind() == clang::LCK_ByRef) {
      report_error(sema.Context, owner.where,
                   "a kernel cannot capture '" + owner.name +
                       "' by reference; capture it by value, as with [=]");
    } else {
      check(sema, field->getType(), owner);
    }
  }
}

void check(clang::Sema& sema, clang::QualType type, const holder& owner) {
  type = sema.Context.getBaseElementType(type).getUnqualifiedType();
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr) {
    return;
  }
  if (record->isLambda()) {
    check_lambda(sema, *record);
    return;
  }
  if (!record->isTriviallyCopyable() && !is_sycl_type(*record)) {
    if (is_declared_copyable(sema, type, owner.where)) {
      return;
    }
    if (copies_or_destroys_by_hand(*record)) {
      report_error(sema.Context, owner.where,
                   "a kernel cannot capture '" + owner.name + "': its type '" +
                       type.getAsString(sema.getPrintingPolicy()) +
                       "' is not device-copyable; capture a pointer to USM or an accessor, or "
                       "specialise sycl::is_device_copyable if copying its bytes is safe");
      return;
    }
  }
  for (const clang::CXXBaseSpecifier& base : record->bases()) {
    check(sema, base.getType(), owner);
  }
  for (const clang::FieldDecl* field : record->fields()) {
    const clang::CXXRecordDecl* member = field->getType()->getAsCXXRecordDecl();
    // What SYCL's own classes hold is their business, except the kernels that they wrap.
    if (!is_sycl_type(*record)) {
      check(sema, field->getType(), {field->getNameAsString(), field->getLocation()});
    } else if (member != nullptr && !member->isInStdNamespace()) {
      check(sema, field->getType(), owner);
    }
  }
}

} // namespace

void report_error(const clang::ASTContext& context, clang::SourceLocation where,
                  const std::string& message) {
  clang::DiagnosticsEngine& diagnostics = context.getDiagnostics();
  diagnostics.Report(where, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"))
      << message;
}

void check_captures(clang::Sema& sema, clang::QualType closure) {
  const clang::CXXRecordDecl* record = closure->getAsCXXRecordDecl();
  if (record != nullptr) {
    check(sema, closure, {"its function object", record->getLocation()});
  }
}

void check_parameter(clang::Sema& sema, const clang::ParmVarDecl& parameter) {
  check(sema, parameter.getType().getNonReferenceType(),
        {parameter.getNameAsString(), parameter.getLocation()});
}

} // namespace kiln::plugin
