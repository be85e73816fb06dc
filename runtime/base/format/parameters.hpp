// The parameters of a kernel from text, as its record stores them.
//
// Such a kernel's closure is its arguments. It reads one specialization constant if it has pointer
// parameters: a byte for each parameter, set where the pointer's place holds a `local_pointer`.
#pragma once

#include "base/format/record.hpp"
#include "base/format/serial.hpp"

#include <kiln/abi/arguments.hpp>

namespace kiln::format {

/// A local accessor that was passed as a pointer.
struct local_pointer {
  std::uint32_t offset;
  std::uint32_t bytes;
};

/// Most members are as in `abi::argument_type`.
struct kernel_parameter {
  std::string name;
  std::string type;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  abi::argument_kind kind = abi::argument_kind::value;
  bool is_read_only = false;
  std::uint8_t dimensions = 0;
  abi::scalar_kind scalar = abi::scalar_kind::none;
  std::uint64_t element_size = 0;
  std::vector<abi::scalar_run> scalars; ///< Leaves out unions and bit-fields.
  /// The element is one of CUDA's vectors, for which a program has only their scalars.
  bool is_vector = false;
  /// What the record lists for it when the argument is plain, and when that is `specialized`.
  std::vector<capture> plain;
  std::vector<capture> specialized;
};

template <>
struct layout<capture> {
  static void visit(auto& archive, auto& value) { archive(value.role, value.offset, value.size); }
};

template <>
struct layout<abi::scalar_run> {
  static void visit(auto& archive, auto& run) {
    archive(run.offset, run.count, run.size, run.kind);
  }
};

template <>
struct layout<kernel_parameter> {
  static void visit(auto& archive, auto& value) {
    archive(value.name, value.type, value.offset, value.size, value.kind, value.is_read_only,
            value.dimensions, value.scalar, value.element_size, value.scalars, value.is_vector,
            value.plain, value.specialized);
  }
};

} // namespace kiln::format
