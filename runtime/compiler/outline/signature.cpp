// Describes a function's type so that a program and a codelet can compare theirs.
#include "outline/signature.hpp"

#include "base/format/record.hpp"
#include "base/format/type_layout.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

namespace kiln::plugin {
namespace {

using clang::QualType;
using format::type_kind;
using format::type_layout;

std::string spelling_of(QualType type) {
  clang::PrintingPolicy policy{clang::LangOptions{}};
  policy.adjustForCPlusPlus();
  policy.PrintCanonicalTypes = true;
  policy.AnonymousTagLocations = false;
  policy.UsePreferredNames = false;
  return type.getAsString(policy);
}

/// Null while the type is dependent or not deduced.
const clang::FunctionProtoType* settled_type(const clang::FunctionDecl& function) {
  const auto* type = function.getType().getCanonicalType()->getAs<clang::FunctionProtoType>();
  return type == nullptr || type->isDependentType() || type->getReturnType()->isUndeducedType()
             ? nullptr
             : type;
}

bool is_in(llvm::StringRef library, const clang::RecordDecl& record) {
  const clang::DeclContext* scope = &record;
  while (!scope->getParent()->getRedeclContext()->isTranslationUnit()) {
    scope = scope->getParent();
  }
  const auto* outermost = llvm::dyn_cast<clang::NamespaceDecl>(scope);
  return outermost != nullptr && outermost->getName() == library;
}

class layout_writer {
public:
  explicit layout_writer(const clang::ASTContext& context) : context_(context) {}

  std::string write(llvm::ArrayRef<QualType> roots) {
    format::signature_layout signature;
    for (const QualType root : roots) {
      signature.roots.push_back(index_of(root));
    }
    while (signature.types.size() < types_.size()) {
      signature.types.push_back(describe(types_[signature.types.size()]));
    }
    const bool has_tag = llvm::any_of(
        types_, [](QualType type) { return type->isRecordType() || type->isEnumeralType(); });
    return has_tag ? format::serialize(signature) : "";
  }

private:
  format::type_index index_of(QualType type) {
    type = type.getCanonicalType().getAtomicUnqualifiedType();
    const auto [place, is_new] = indices_.try_emplace(type.getTypePtr(), types_.size());
    if (is_new) {
      types_.push_back(type);
    }
    return place->second;
  }

  type_layout describe(QualType type) {
    type_layout layout{.name = spelling_of(type)};
    if (type->isPointerType() || type->isReferenceType()) {
      layout.kind = type_kind::pointer;
      layout.size = layout.alignment = sizeof(void*);
      layout.targets = {index_of(type->getPointeeType())};
      return layout;
    }
    const clang::RecordDecl* record = type->getAsRecordDecl();
    if (const auto* instance =
            llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(record);
        instance != nullptr && (is_in("sycl", *instance) || is_in("std", *instance))) {
      for (const clang::TemplateArgument& argument : instance->getTemplateArgs().asArray()) {
        if (argument.getKind() == clang::TemplateArgument::Type) {
          layout.targets.push_back(index_of(argument.getAsType()));
        }
      }
    }
    if (type->isIncompleteType() || type->isFunctionType() || type->isSizelessType() ||
        !type->isConstantSizeType() || (record != nullptr && record->isInvalidDecl())) {
      return layout;
    }
    layout.size = context_.getTypeSizeInChars(type).getQuantity();
    layout.alignment = context_.getTypeAlignInChars(type).getQuantity();
    layout.kind = type_kind::structure;
    if (record != nullptr) {
      layout.kind = record->isUnion() ? type_kind::variants : type_kind::structure;
      add_record(layout, *record);
    } else if (type->isArrayType()) {
      add_member(layout, {}, type);
    } else if (const auto* vector = type->getAs<clang::VectorType>()) {
      add_member(layout, {.count = vector->getNumElements()}, vector->getElementType());
    } else if (const auto* complex = type->getAs<clang::ComplexType>()) {
      add_member(layout, {.count = 2}, complex->getElementType());
    } else {
      layout.kind = type->isBooleanType()                      ? type_kind::boolean
                    : type->isRealFloatingType()               ? type_kind::floating
                    : type->isSignedIntegerOrEnumerationType() ? type_kind::signed_integer
                                                               : type_kind::unsigned_integer;
    }
    return layout;
  }

  void add_member(type_layout& layout, format::type_member member, QualType type) {
    while (const clang::ArrayType* array = context_.getAsArrayType(type)) {
      // An array that ends a structure and has no length is compared by its first element.
      if (const auto* sized = llvm::dyn_cast<clang::ConstantArrayType>(array)) {
        member.count *= std::max<std::uint64_t>(sized->getZExtSize(), 1);
      }
      type = array->getElementType();
    }
    member.type = index_of(type);
    layout.members.push_back(std::move(member));
  }

  void add_record(type_layout& layout, const clang::RecordDecl& record) {
    add_fields(layout, record, 0);
    if (const auto* derived = llvm::dyn_cast<clang::CXXRecordDecl>(&record)) {
      for (const clang::CXXBaseSpecifier& specifier : derived->vbases()) {
        const clang::CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl();
        add_fields(layout, *base,
                   context_.toBits(context_.getASTRecordLayout(derived).getVBaseClassOffset(base)));
      }
    }
    std::ranges::stable_sort(layout.members, {}, &format::type_member::bit_offset);
  }

  void add_fields(type_layout& layout, const clang::RecordDecl& record, std::uint64_t start) {
    const clang::ASTRecordLayout& offsets = context_.getASTRecordLayout(&record);
    if (const auto* derived = llvm::dyn_cast<clang::CXXRecordDecl>(&record)) {
      for (const clang::CXXBaseSpecifier& specifier : derived->bases()) {
        const clang::CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl();
        if (!specifier.isVirtual() && !base->isEmpty()) {
          add_fields(layout, *base, start + context_.toBits(offsets.getBaseClassOffset(base)));
        }
      }
    }
    for (const clang::FieldDecl* field : record.fields()) {
      if (field->isUnnamedBitField() || field->isZeroSize(context_)) {
        continue;
      }
      const std::uint64_t offset = start + offsets.getFieldOffset(field->getFieldIndex());
      if (field->isAnonymousStructOrUnion() && !field->getType()->isUnionType() &&
          layout.kind == type_kind::structure) {
        add_fields(layout, *field->getType()->getAsRecordDecl(), offset);
        continue;
      }
      // What SYCL's classes point to is the library's own, and may change between releases.
      const bool is_private = field->getType()->isPointerType() && is_in("sycl", record);
      add_member(layout,
                 {.name = field->getName().str(),
                  .bit_offset = offset,
                  .bit_width = field->isBitField() ? field->getBitWidthValue(context_) : 0},
                 is_private ? QualType(context_.VoidPtrTy) : field->getType());
    }
  }

  const clang::ASTContext& context_;
  std::vector<QualType> types_;
  llvm::DenseMap<const clang::Type*, format::type_index> indices_;
};

} // namespace

std::string signature_of(const clang::FunctionDecl& function) {
  const clang::FunctionProtoType* type = settled_type(function);
  if (type == nullptr) {
    return std::string(format::unknown_signature);
  }
  std::string text = spelling_of(type->getReturnType().getUnqualifiedType()) + " (";
  const char* separator = "";
  for (const QualType parameter : type->getParamTypes()) {
    text += separator + spelling_of(parameter);
    separator = ", ";
  }
  return text + ")";
}

std::string layouts_of(const clang::FunctionDecl& function) {
  const clang::FunctionProtoType* type = settled_type(function);
  if (type == nullptr) {
    return {};
  }
  llvm::SmallVector<QualType> roots{type->getReturnType()};
  llvm::append_range(roots, type->getParamTypes());
  if (const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
      method != nullptr && method->isImplicitObjectMemberFunction()) {
    roots.push_back(method->getThisType());
  }
  return layout_writer(function.getASTContext()).write(roots);
}

} // namespace kiln::plugin
