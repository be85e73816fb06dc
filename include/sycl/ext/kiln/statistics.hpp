// How much compiling this process has done, and how much it was spared.
#pragma once

#include <sycl/detail/config.hpp>

#include <cstdint>

namespace sycl::ext::kiln {

struct jit_statistics {
  std::uint64_t kernels_compiled;  ///< Variants of kernels that went through the JIT.
  std::uint64_t codelets_compiled; ///< Texts that went through the C++ front end.
  std::uint64_t disk_hits;         ///< Kernels and codelets that came from the disk cache.
  std::uint64_t memory_hits;       ///< Launches whose kernel was already loaded.
  double jit_seconds;              ///< Spent on the compilations, in Kiln and in drivers.
  double driver_seconds;           ///< The part of `jit_seconds` that drivers took.
};

KILN_API jit_statistics statistics();

} // namespace sycl::ext::kiln
