// Finds the captures that the runtime must see in a kernel's closure.
#include "outline/closure_layout.hpp"

#include "outline/capture_check.hpp"

#include <kiln/abi/markers.hpp>

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>
#include <llvm/ADT/StringSwitch.h>

#include <optional>

namespace kiln::plugin {
namespace {

using format::capture_role;
using optional_role = std::optional<capture_role>;

/// On a class, from KILN_CAPTURE; its role follows.
constexpr llvm::StringLiteral capture_annotation = "kiln.capture.";

optional_role role_of(const clang::RecordDecl& type) {
  for (const auto* annotation : type.specific_attrs<clang::AnnotateAttr>()) {
    llvm::StringRef text = annotation->getAnnotation();
    if (text.consume_front(capture_annotation)) {
      return llvm::StringSwitch<optional_role>(text)
          .Case("specialized", capture_role::specialized)
          .Case("extent", capture_role::extent)
          .Case("accessor", capture_role::accessor)
          .Case("codelets", capture_role::codelets)
          .Default(std::nullopt);
    }
  }
  return std::nullopt;
}

bool is_constant_role(capture_role role) {
  return role == capture_role::specialized || role == capture_role::extent;
}

class closure_walker {
public:
  closure_walker(clang::ASTContext& context, std::vector<format::capture>& captures)
      : context_(context), captures_(captures) {}

  /// `constant` is the role of the enclosing object whose bytes are being listed, if there is one.
  void walk(clang::QualType type, std::uint64_t offset, optional_role constant) {
    if (const auto* array = context_.getAsConstantArrayType(type)) {
      walk_array(*array, offset, constant);
    } else if (const auto* record = type->getAsCXXRecordDecl()) {
      walk_record(*record, offset, constant);
    } else if (constant) {
      add(*constant, offset, size_of(type));
    } else if (type->isObjectPointerType()) {
      add(capture_role::pointer, offset, size_of(type));
    }
  }

private:
  std::uint64_t size_of(clang::QualType type) const {
    return context_.getTypeSizeInChars(type).getQuantity();
  }

  void add(capture_role role, std::uint64_t offset, std::uint64_t size) {
    const auto end = static_cast<std::uint32_t>(offset + size);
    if (!captures_.empty() && is_constant_role(role)) {
      format::capture& last = captures_.back();
      if (last.role == role && last.offset <= offset && offset <= last.offset + last.size) {
        last.size = std::max(last.size, end - last.offset);
        return;
      }
    }
    captures_.push_back(
        {role, static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size)});
  }

  void walk_array(const clang::ConstantArrayType& array, std::uint64_t offset,
                  optional_role constant) {
    const clang::QualType element = array.getElementType();
    const std::size_t before = captures_.size();
    for (std::uint64_t index = 0; index < array.getZExtSize(); ++index) {
      walk(element, offset + index * size_of(element), constant);
      if (!constant && captures_.size() == before) {
        break;
      }
    }
  }

  void walk_record(const clang::CXXRecordDecl& record, std::uint64_t offset,
                   optional_role constant) {
    if (const optional_role role = role_of(record)) {
      if (!is_constant_role(*role)) {
        const bool is_accessor = role == capture_role::accessor;
        add(*role, offset, is_accessor ? sizeof(abi::accessor_slot) : sizeof(void*));
        return;
      }
      constant = constant.value_or(*role);
    }
    const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
    if (record.isUnion()) {
      walk_union(record, offset, constant);
      return;
    }
    for (const clang::CXXBaseSpecifier& base : record.bases()) {
      const clang::CXXRecordDecl* type = base.getType()->getAsCXXRecordDecl();
      if (!base.isVirtual()) {
        walk_record(*type, offset + layout.getBaseClassOffset(type).getQuantity(), constant);
      }
    }
    for (const clang::FieldDecl* field : record.fields()) {
      const std::uint64_t bit = layout.getFieldOffset(field->getFieldIndex());
      if (!field->isBitField()) {
        walk(field->getType(), offset + bit / 8, constant);
      } else if (constant && !field->isUnnamedBitField()) {
        add(*constant, offset + bit / 8, (bit % 8 + field->getBitWidthValue(context_) + 7) / 8);
      }
    }
  }

  // Nobody knows which member of a union is alive. A specialised value in one is an ordinary
  // argument, but an accessor there would never get its address.
  void walk_union(const clang::CXXRecordDecl& record, std::uint64_t offset,
                  optional_role constant) {
    for (const clang::FieldDecl* field : record.fields()) {
      std::vector<format::capture> found;
      closure_walker(context_, found).walk(field->getType(), offset, constant);
      for (const format::capture& part : found) {
        if (part.role == capture_role::accessor || part.role == capture_role::codelets) {
          report_error(context_, field->getLocation(),
                       "a kernel cannot capture an accessor inside a union, "
                       "std::optional or std::variant; capture it directly");
        } else if (constant) {
          add(*constant, part.offset, part.size);
        }
      }
    }
  }

  clang::ASTContext& context_;
  std::vector<format::capture>& captures_;
};

} // namespace

void describe_closure(clang::ASTContext& context, clang::QualType closure, format::record& kernel) {
  kernel.closure_size = context.getTypeSizeInChars(closure).getQuantity();
  kernel.closure_alignment = context.getTypeAlignInChars(closure).getQuantity();
  closure_walker(context, kernel.captures).walk(closure, 0, std::nullopt);
}

std::vector<format::capture> captures_of(clang::ASTContext& context, clang::QualType type,
                                         std::uint64_t offset, bool is_specialized) {
  std::vector<format::capture> captures;
  closure_walker(context, captures)
      .walk(type, offset, is_specialized ? optional_role(capture_role::specialized) : std::nullopt);
  return captures;
}

} // namespace kiln::plugin
