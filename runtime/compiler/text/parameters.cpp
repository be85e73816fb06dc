// Describes a kernel's parameters, so that the runtime can check and place its arguments.
#include "text/parameters.hpp"

#include "outline/closure_layout.hpp"
#include "text/declarations.hpp"
#include "text/limits.hpp"

#include <sycl/runtime/access.hpp>

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

namespace kiln::rtc {
namespace {

using abi::argument_kind;
using abi::scalar_kind;
using clang::QualType;

/// Each launch copies its arguments.
constexpr std::uint64_t max_parameter_bytes = std::uint64_t{1} << 20;
/// A structure of two of the last can double with each line. The first are enough to tell it by.
constexpr std::size_t most_scalars = 1024;

bool is_named(QualType type, llvm::StringRef name) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->getQualifiedNameAsString() == name;
}

bool is_marked(QualType type, llvm::StringRef text) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && is_annotated(*record, text);
}

llvm::ArrayRef<clang::TemplateArgument> template_arguments(QualType type) {
  return llvm::cast<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())
      ->getTemplateArgs()
      .asArray();
}

std::uint64_t size_of(const clang::ASTContext& context, QualType type) {
  return type->isIncompleteType() || !type->isObjectType() || !type->isConstantSizeType()
             ? 0
             : context.getTypeSizeInChars(type).getQuantity();
}

void list_scalars(const clang::ASTContext& context, QualType type, std::uint64_t offset,
                  std::vector<abi::scalar_run>& runs) {
  const QualType element = context.getBaseElementType(type);
  const std::uint64_t size = size_of(context, element);
  if (size == 0 || runs.size() >= most_scalars) {
    return;
  }
  if (const scalar_kind kind = scalar_kind_of(element); kind != scalar_kind::none) {
    runs.push_back({offset, size_of(context, type) / size, static_cast<std::uint32_t>(size), kind});
    return;
  }
  const clang::CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (record == nullptr || record->isUnion() || record->isEmpty()) {
    return;
  }
  const clang::ASTRecordLayout& layout = context.getASTRecordLayout(record);
  for (const clang::CXXBaseSpecifier& base : record->bases()) {
    if (!base.isVirtual()) {
      const auto place = layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl());
      list_scalars(context, base.getType(), offset + place.getQuantity(), runs);
    }
  }
  for (const clang::FieldDecl* field : record->fields()) {
    if (!field->isBitField()) {
      list_scalars(context, field->getType(),
                   offset + layout.getFieldOffset(field->getFieldIndex()) / 8, runs);
    }
  }
}

/// Sets what depends on the kind of the parameter, and returns the type of its element.
QualType classify(QualType type, format::kernel_parameter& parameter) {
  if (is_named(type, "sycl::ext::kiln::specialized")) {
    return classify(template_arguments(type)[0].getAsType(), parameter);
  }
  if (type->isPointerType()) {
    parameter.kind = argument_kind::pointer;
    parameter.is_read_only = type->getPointeeType().isConstQualified();
    return type->getPointeeType();
  }
  const bool is_accessor = is_named(type, "sycl::accessor");
  if (!is_accessor && !is_named(type, "sycl::local_accessor")) {
    return type;
  }
  const auto arguments = template_arguments(type);
  const auto is = [&](std::size_t index, auto value) {
    return is_accessor && arguments[index].getAsIntegral() == static_cast<int>(value);
  };
  parameter.kind = is_accessor && !is(3, sycl::target::local) ? argument_kind::accessor
                                                              : argument_kind::local_accessor;
  parameter.dimensions = arguments[1].getAsIntegral().getZExtValue();
  parameter.is_read_only =
      arguments[0].getAsType().isConstQualified() || is(2, sycl::access_mode::read);
  return arguments[0].getAsType();
}

} // namespace

scalar_kind scalar_kind_of(QualType type) {
  if (type->isRealFloatingType() || is_named(type, "sycl::half") || is_marked(type, "kiln.half")) {
    return scalar_kind::floating;
  }
  return type->isBooleanType()                        ? scalar_kind::boolean
         : type->isPointerType()                      ? scalar_kind::address
         : type->isSignedIntegerOrEnumerationType()   ? scalar_kind::signed_integer
         : type->isUnsignedIntegerOrEnumerationType() ? scalar_kind::unsigned_integer
                                                      : scalar_kind::none;
}

std::vector<format::kernel_parameter> describe_parameters(const clang::FunctionDecl& function,
                                                          format::record& kernel) {
  clang::ASTContext& context = function.getASTContext();
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  std::vector<format::kernel_parameter> parameters;
  std::uint64_t used = 0;
  for (const clang::ParmVarDecl* declared : function.parameters()) {
    const QualType type =
        declared->getType().getNonReferenceType().getCanonicalType().getUnqualifiedType();
    const std::uint32_t alignment = context.getTypeAlignInChars(type).getQuantity();
    const std::uint64_t offset = llvm::alignTo(used, alignment);
    used = offset + size_of(context, type);
    limit(used, max_parameter_bytes, "bytes of a kernel's parameters");

    format::kernel_parameter& parameter = parameters.emplace_back();
    parameter.name = declared->getName();
    parameter.type = type.getAsString(policy);
    parameter.offset = offset;
    parameter.size = used - offset;
    const QualType element = classify(type, parameter);
    parameter.scalar = scalar_kind_of(element);
    parameter.element_size = size_of(context, element);
    parameter.is_vector = element->isArrayType() || is_marked(element, "kiln.vector");
    list_scalars(context, element, 0, parameter.scalars);
    parameter.plain = plugin::captures_of(context, type, offset, false);
    parameter.specialized = plugin::captures_of(context, type, offset, true);

    llvm::append_range(kernel.captures, parameter.plain);
    kernel.closure_alignment = std::max(kernel.closure_alignment, alignment);
  }
  kernel.closure_size = llvm::alignTo(std::max<std::uint64_t>(used, 1), kernel.closure_alignment);
  return parameters;
}

} // namespace kiln::rtc
