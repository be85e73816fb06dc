// Describes the processor that this process runs on, without LLVM.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace kiln::runtime {

struct processor {
  std::string name;
  std::string vendor;
  std::uint32_t vendor_id = 0; ///< The PCI vendor id, or zero.
  /// The model and features: everything that generated code depends on.
  std::string identity;
  std::uint32_t vector_bytes = 16;
  std::uint32_t sub_group_size = 4; ///< Unless a kernel requires another of `sub_group_sizes`.
  std::vector<std::size_t> sub_group_sizes{1, 2, 4, 8, 16, 32, 64};
  std::size_t max_work_group_size = 4096;
  std::size_t local_memory_bytes = std::size_t{256} << 10;
  std::uint32_t cache_line_bytes = 64;
  std::uint64_t cache_bytes = 0; ///< The last level's, as one core sees it; zero if not known.
};

const processor& this_processor();

/// Zero if it is not known. Slow to find out, so not a part of `processor`.
std::uint32_t clock_megahertz();

} // namespace kiln::runtime
