// DPC++'s descriptors for device::get_info.
#pragma once

#include <sycl/exception.hpp>
#include <sycl/khr/max_work_group_queries.hpp>
#include <sycl/work/id.hpp>

#include <array>

namespace sycl {
namespace ext::oneapi::experimental::info::device {

template <int Dimensions>
struct max_work_groups {
  using return_type = id<Dimensions>;
};

struct max_global_work_groups {
  using return_type = std::size_t;
};

} // namespace ext::oneapi::experimental::info::device

KILN_WORK_GROUP_LIMIT(0, ext::oneapi::experimental::info::device::max_global_work_groups)
KILN_WORK_GROUP_LIMIT(id<1>(), ext::oneapi::experimental::info::device::max_work_groups<1>)
KILN_WORK_GROUP_LIMIT(id<2>(), ext::oneapi::experimental::info::device::max_work_groups<2>)
KILN_WORK_GROUP_LIMIT(id<3>(), ext::oneapi::experimental::info::device::max_work_groups<3>)

namespace ext::oneapi::info::device {
struct num_compute_units {
  using return_type = std::size_t;
};
} // namespace ext::oneapi::info::device

template <>
inline std::size_t device::get_info<ext::oneapi::info::device::num_compute_units>() const {
  return get_info<info::device::max_compute_units>();
}

namespace info::device {
/// SYCL 1.2.1's, which DPC++ still has. OpenCL counts references only to sub-devices.
struct reference_count {
  using return_type = std::uint32_t;
};
} // namespace info::device

template <>
inline std::uint32_t device::get_info<info::device::reference_count>() const {
  return 1;
}

/// A descriptor of sycl_ext_intel_device_info. Programs ask for its aspect first, which no device
/// of Kiln's has.
#define KILN_INTEL_INFO(name, needed, ...)                                                         \
  namespace ext::intel::info::device {                                                             \
  struct name {                                                                                    \
    using return_type = __VA_ARGS__;                                                               \
  };                                                                                               \
  }                                                                                                \
  template <>                                                                                      \
  inline __VA_ARGS__ device::get_info<ext::intel::info::device::name>() const {                    \
    detail::throw_missing_aspect("ext_intel_" #needed);                                            \
  }

namespace detail {
[[noreturn]] inline void throw_missing_aspect([[maybe_unused]] const char* name) {
#ifdef __cpp_exceptions
  throw exception(errc::feature_not_supported,
                  std::string("this query needs a device with aspect::").append(name));
#else
  __builtin_abort();
#endif
}
} // namespace detail

KILN_INTEL_INFO(device_id, device_id, std::uint32_t)
KILN_INTEL_INFO(pci_address, pci_address, std::string)
KILN_INTEL_INFO(uuid, device_info_uuid, std::array<unsigned char, 16>)
KILN_INTEL_INFO(gpu_eu_count, gpu_eu_count, std::uint32_t)
KILN_INTEL_INFO(gpu_eu_simd_width, gpu_eu_simd_width, std::uint32_t)
KILN_INTEL_INFO(gpu_slices, gpu_slices, std::uint32_t)
KILN_INTEL_INFO(gpu_subslices_per_slice, gpu_subslices_per_slice, std::uint32_t)
KILN_INTEL_INFO(gpu_eu_count_per_subslice, gpu_eu_count_per_subslice, std::uint32_t)
KILN_INTEL_INFO(gpu_hw_threads_per_eu, gpu_hw_threads_per_eu, std::uint32_t)
KILN_INTEL_INFO(max_mem_bandwidth, max_mem_bandwidth, std::uint64_t)
KILN_INTEL_INFO(free_memory, free_memory, std::uint64_t)
KILN_INTEL_INFO(memory_clock_rate, memory_clock_rate, std::uint32_t)
KILN_INTEL_INFO(memory_bus_width, memory_bus_width, std::uint32_t)
#undef KILN_INTEL_INFO

} // namespace sycl
