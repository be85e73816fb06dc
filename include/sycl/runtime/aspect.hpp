// The optional features that a device may have.
#pragma once

#include <type_traits>

namespace sycl {

/// Kernel records store these values, so they never change.
enum class aspect {
  cpu,
  gpu,
  accelerator,
  custom,
  emulated,
  host_debuggable,
  fp16,
  fp64,
  atomic64,
  image,
  online_compiler,
  online_linker,
  queue_profiling,
  usm_device_allocations,
  usm_host_allocations,
  usm_atomic_host_allocations,
  usm_shared_allocations,
  usm_atomic_shared_allocations,
  usm_system_allocations,

  // DPC++'s, which every device has.
  ext_oneapi_limited_graph = 128,
  ext_oneapi_graph,
  ext_oneapi_fragment,
  ext_oneapi_chunk,
  ext_oneapi_ballot_group = ext_oneapi_fragment,
  ext_oneapi_opportunistic_group = ext_oneapi_fragment,
  ext_oneapi_fixed_size_group = ext_oneapi_chunk,

  // DPC++'s, which no device has.
  ext_intel_device_id = 256,
  ext_intel_pci_address,
  ext_intel_device_info_uuid,
  ext_intel_gpu_eu_count,
  ext_intel_gpu_eu_simd_width,
  ext_intel_gpu_slices,
  ext_intel_gpu_subslices_per_slice,
  ext_intel_gpu_eu_count_per_subslice,
  ext_intel_gpu_hw_threads_per_eu,
  ext_intel_max_mem_bandwidth,
  ext_intel_free_memory,
  ext_intel_memory_clock_rate,
  ext_intel_memory_bus_width,
  ext_oneapi_tangle_group,
  ext_intel_matrix
};

// One binary runs on whatever devices it finds, so little is known while it is compiled.
template <aspect Aspect>
struct any_device_has
    : std::bool_constant<(Aspect != aspect::image && Aspect < aspect::ext_intel_device_id)> {};
template <aspect Aspect>
struct all_devices_have : std::bool_constant<Aspect == aspect::usm_device_allocations> {};

template <aspect Aspect>
inline constexpr bool any_device_has_v = any_device_has<Aspect>::value;
template <aspect Aspect>
inline constexpr bool all_devices_have_v = all_devices_have<Aspect>::value;

} // namespace sycl
