// The stored form of a unit of generic IR, in binaries and in .kcl files.
//
// A record is an envelope (envelope.hpp) around a vector of `section`, as serial.hpp writes it.
// Users keep records, so a section's fields never change. What is new goes in a new section, which
// is required if a reader that passed over it would run the wrong code. released.hpp reads the
// earlier versions.
#pragma once

#include "base/format/envelope.hpp"

#include "base/abi.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::format {

inline constexpr envelope_kind record_kind{"KILNUNIT", 2, "Kiln device code"};
/// The ELF section in which the plugin puts records, one after another.
inline constexpr std::string_view record_section = ".kiln.units";

// Names in a unit's bitcode. A kernel's entry takes the closure's address. The body of an exported
// function `f` is named with the prefix, and every call to it goes through a declaration of `f`,
// so that the JIT can choose among definitions. A specialization constant is a declared global;
// their order in the module is that of `record::constant_sizes`.
inline constexpr std::string_view entry_symbol = "kiln.entry";
inline constexpr std::string_view export_prefix = "kiln.export.";
inline constexpr std::string_view constant_prefix = "kiln.constant.";

/// In the host's object, this and a SYCL_EXTERNAL function's name make a symbol for the linker.
inline constexpr std::string_view marker_prefix = "__kiln_export.";

inline constexpr std::string_view unknown_signature = "?";

struct symbol {
  std::string name; ///< As the linker knows it.
  /// The function's C++ type, or `unknown_signature`. Empty for an import that is not
  /// SYCL_EXTERNAL.
  std::string signature;
  /// The types that the signature reaches, as type_layout.hpp stores them. Empty if unknown.
  std::string layouts;
};

enum class capture_role : std::uint8_t { specialized, extent, accessor, codelets, pointer };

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
  bool prefers_warps = false;      ///< See `__kiln_device_prefer_warps`.
  bool has_plain_reducers = false; ///< See `__kiln_device_shares_spans`.

  void add(const used_features& more) {
    fp16 |= more.fp16;
    fp64 |= more.fp64;
    atomic64 |= more.atomic64;
    prefers_warps |= more.prefers_warps;
    has_plain_reducers |= more.has_plain_reducers;
  }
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
  std::string log;                           ///< The compiler's warnings, for a codelet.
  /// For a kernel from text, a serialised `std::vector<kernel_parameter>` (parameters.hpp).
  std::string parameters;
  std::vector<std::string> kernels;          ///< The records of a codelet's kernels.
  std::vector<std::string> kernel_templates; ///< The names of those that `source` can make.
  std::string source;                        ///< If there are any, a serialised `source_job`.

  // Set by `read_record`.
  std::string producer; ///< The releases of Kiln and LLVM that wrote it.
  digest hash{};        ///< Of all the above.
};

struct section {
  std::string_view tag;
  bool is_required = false; ///< A reader that does not know the tag must refuse the record.
  std::string_view bytes;
};

template <typename T>
struct layout;

template <>
struct layout<section> {
  static void visit(auto& archive, auto& part) { archive(part.tag, part.is_required, part.bytes); }
};

std::string write_record(const record& unit);

/// Reads the record that `bytes` starts with, and advances `bytes` past it. Returns why it is
/// damaged, foreign or too new, or else an empty string.
[[nodiscard]] std::string read_record(std::string_view& bytes, record& unit);

struct found_record {
  std::size_t offset;
  record contents;
};

struct search_result {
  std::vector<found_record> records;
  std::string refusal; ///< Why the last one that could not be read was refused.
};

/// Records check themselves, so a search for their magic finds them in executables, libraries,
/// archives, objects and codelets alike.
search_result find_records(std::string_view file);

} // namespace kiln::format
