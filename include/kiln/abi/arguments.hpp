// How a program describes the arguments of a kernel from text. Programs compile in these layouts.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln_abi {

/// An enumeration counts as its underlying type.
enum class scalar_kind : std::uint8_t {
  none,
  boolean,
  signed_integer,
  unsigned_integer,
  floating,
  address
};

/// A scalar in an object, or an array of them.
struct scalar_run {
  std::uint64_t offset;
  std::uint64_t count;
  std::uint32_t size;
  scalar_kind kind;
};

/// Is told of each `scalar_run` of a type. Of an array of structures, only the first is listed.
struct scalar_sink {
  void (*add)(scalar_sink& self, const scalar_run& scalars);
};

enum class argument_kind : std::uint8_t {
  value,
  pointer,
  accessor,
  local_accessor,
  bytes,       ///< Of no known type.
  local_memory ///< A size, which fills no parameter.
};

/// The element is a value's own type, or what a pointer or an accessor refers to.
struct argument_type {
  argument_kind kind;
  bool is_specialized;
  bool is_read_only;
  std::uint8_t dimensions;  ///< Of an accessor.
  scalar_kind scalar;       ///< Of the element.
  std::size_t element_size; ///< Zero for `void` and for a type that is only declared.
  void (*list_scalars)(const argument_type& self, scalar_sink& sink);
  /// Text that ends in "T = ", the argument's type and "]".
  const char* (*name)();
};

struct argument {
  const argument_type* type;
  const void* bytes;
  std::size_t size;
};

} // namespace kiln_abi
