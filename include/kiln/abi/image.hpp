// The data that the compiler plugin embeds in an object file and the runtime reads.
//
// Binaries outlive releases: change nothing here without raising `image_version` and keeping a
// reader for the old layout.
#pragma once

#include <cstdint>

namespace kiln_abi {

inline constexpr std::uint32_t image_version = 1;

/// How a kernel is launched.
enum class launch_kind : std::uint8_t {
  single_task,
  range,   ///< Independent work-items. Grouping is the back end's choice and cannot be observed.
  nd_range ///< Work-groups of a stated size, with barriers and local memory.
};

struct image;

/// One kernel or one SYCL_EXTERNAL function. A kernel's identity is its unit's address.
struct unit {
  /// A self-contained record holding the generic IR; runtime/base/format/record.hpp has the format.
  const unsigned char* record;
  const image* owner;
  /// Kernels only: an address unique to the kernel's name type.
  const void* name_tag;
  /// The `specialization_id` objects that the unit reads, in the order that its record lists
  /// them. Each begins with its default value.
  const void* const* specialization_ids;
  /// Null in the file; the runtime keeps what it knows about the unit here.
  mutable void* state;
};

/// The units of one translation unit.
struct image {
  std::uint32_t version;
  std::uint32_t unit_count;
  const unit* units;
  /// Tells apart the executable and each shared library.
  const void* dso_handle;
};

} // namespace kiln_abi

extern "C" {
/// Called from a constructor and a destructor that the plugin adds to each object with an image.
[[gnu::visibility("default")]] void __kiln_register_image(const kiln_abi::image* image);
[[gnu::visibility("default")]] void __kiln_unregister_image(const kiln_abi::image* image);

/// Stands in the host's code wherever it would call a `__kiln_device_` function. Aborts.
[[noreturn, gnu::visibility("default")]] void __kiln_called_on_host(const char* function);
}
