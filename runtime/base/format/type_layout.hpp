// How the types in a function's signature lie in memory, as a record stores it.
#pragma once

#include "base/format/serial.hpp"

namespace kiln::format {

enum class type_kind : std::uint8_t {
  opaque, ///< `void`, a function, or a type that is only declared.
  boolean,
  signed_integer,
  unsigned_integer,
  floating,
  pointer,   ///< Or a reference.
  structure, ///< Also an array behind a pointer, a vector and a complex number.
  variants   ///< A union.
};

/// An index into `signature_layout::types`.
using type_index = std::uint32_t;

struct type_member {
  std::string name;
  type_index type = 0; ///< For an array, that of its innermost elements.
  std::uint64_t count = 1;
  std::uint64_t bit_offset = 0;
  std::uint32_t bit_width = 0; ///< Zero unless it is a bit-field.
};

struct type_layout {
  std::string name;
  type_kind kind = type_kind::opaque;
  std::uint64_t size = 0;
  std::uint64_t alignment = 0;
  std::vector<type_member> members; ///< By offset, with those of base classes.
  /// What a pointer points to. For a class such as an accessor or std::array, its template's types.
  std::vector<type_index> targets;
};

struct signature_layout {
  std::vector<type_layout> types;
  std::vector<type_index> roots; ///< The result, the parameters, and a member function's object.
};

template <>
struct layout<type_member> {
  static void visit(auto& archive, auto& member) {
    archive(member.name, member.type, member.count, member.bit_offset, member.bit_width);
  }
};

template <>
struct layout<type_layout> {
  static void visit(auto& archive, auto& type) {
    archive(type.name, type.kind, type.size, type.alignment, type.members, type.targets);
  }
};

template <>
struct layout<signature_layout> {
  static void visit(auto& archive, auto& signature) { archive(signature.types, signature.roots); }
};

} // namespace kiln::format
