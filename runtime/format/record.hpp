// The stored form of a unit of generic IR, in binaries and in .kcl files.
//
// A record is "KILNUNIT", then as little-endian integers its version (32 bits), its whole size (32)
// and the XXH3 hash of the rest (128), then the members of `record` in order, as serial.hpp writes
// them. Users keep records: a change raises `record_version`, and `read_record` goes on reading
// every earlier one.
#pragma once

#include "format/hash.hpp"

#include <kiln/abi/image.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::format {

inline constexpr std::uint32_t record_version = 1;
inline constexpr std::string_view record_magic = "KILNUNIT";
/// The ELF section in which the plugin puts records, one after another.
inline constexpr std::string_view record_section = ".kiln.units";

struct symbol {
  std::string name;      ///< As the linker knows it.
  std::string signature; ///< The function's C++ type; empty if it is not known.
};

enum class capture_role : std::uint8_t { specialized, shape, accessor, codelets };

/// Bytes of a closure that the runtime looks at. They include no padding.
struct capture {
  capture_role role;
  std::uint32_t offset;
  std::uint32_t size;
};

/// What a kernel's `[[sycl::...]]` attributes ask for. Sizes are in SYCL's order.
struct kernel_attributes {
  std::vector<std::uint64_t> required_work_group_size;
  std::vector<std::uint64_t> work_group_size_hint;
  std::uint32_t required_sub_group_size = 0;
  std::vector<std::uint64_t> required_aspects; ///< Values of sycl::aspect.
};

/// The optional features that a unit's code names, whether or not it runs that code.
struct used_features {
  bool fp16 = false;
  bool fp64 = false;
  bool atomic64 = false;
};

struct record {
  std::string name; ///< For people.
  bool is_kernel = false;
  abi::launch_kind kind = abi::launch_kind::single_task;
  std::uint8_t dimensions = 1;
  std::uint32_t closure_size = 0;
  std::uint32_t closure_alignment = 1;
  std::vector<capture> captures;
  kernel_attributes attributes;
  used_features features;
  std::vector<symbol> exports;
  std::vector<symbol> imports;
  std::vector<std::uint32_t> constant_sizes; ///< One for each specialization constant read.
  std::string_view bitcode;                  ///< A view into the bytes that were read.

  digest hash{}; ///< Of all the above. Set by `read_record`.
};

std::string write_record(const record& unit);

/// The size that the record at `start` claims. Only for memory that the plugin wrote.
std::size_t record_size(const unsigned char* start);

/// Reads the record that `bytes` starts with, and advances `bytes` past it. Returns why it is
/// damaged, foreign or too new, or else an empty string.
[[nodiscard]] std::string read_record(std::string_view& bytes, record& unit);

} // namespace kiln::format
