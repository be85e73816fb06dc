// How much compiling this process has done, and how much it was spared.
#pragma once

#include <sycl/detail/config.hpp>

#include <cstddef>
#include <cstdint>

namespace sycl::detail {

/// Writes the first `bytes` of a `jit_statistics`: all that the caller was compiled to know of.
KILN_API void read_statistics(void* out, std::size_t bytes);

} // namespace sycl::detail

namespace sycl::ext::kiln {

/// A new member goes at the end, and raises the tag of `statistics`.
struct jit_statistics {
  std::uint64_t kernels_compiled;  ///< Variants of kernels that went through the JIT.
  std::uint64_t codelets_compiled; ///< Texts that went through the C++ front end.
  std::uint64_t disk_hits;         ///< Kernels and codelets that came from the disk cache.
  std::uint64_t memory_hits;       ///< Launches whose kernel was already loaded.
  double jit_seconds;              ///< Spent on the compilations, in Kiln and in drivers.
  double driver_seconds;           ///< The part of `jit_seconds` that drivers took.
};

[[gnu::abi_tag("members6")]] inline jit_statistics statistics() {
  jit_statistics now{};
  detail::read_statistics(&now, sizeof now);
  return now;
}

} // namespace sycl::ext::kiln
