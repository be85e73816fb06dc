// The types and numbers of CUDA's driver API that Kiln uses, so that it builds with no toolkit.
#pragma once

#include <cstddef>
#include <cstdint>

struct CUctx_st;
struct CUstream_st;
struct CUevent_st;
struct CUmod_st;
struct CUfunc_st;
struct CUlinkState_st;
struct CUgraph_st;
struct CUgraphNode_st;
struct CUgraphExec_st;

namespace kiln::cuda {

using context_handle = CUctx_st*;
using stream_handle = CUstream_st*;
using event_handle = CUevent_st*;
using module_handle = CUmod_st*;
using function_handle = CUfunc_st*;
using link_handle = CUlinkState_st*;
using graph_handle = CUgraph_st*;
using node_handle = CUgraphNode_st*;
using instance_handle = CUgraphExec_st*;
using physical_handle = std::uint64_t;

// The driver reads each enumeration as 32 bits.
// NOLINTBEGIN(performance-enum-size)
enum class status : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  no_device = 100,
  invalid_image = 200,
  invalid_context = 201,
  invalid_ptx = 218,
  unsupported_ptx_version = 222,
  invalid_handle = 400,
  not_found = 500,
  not_ready = 600,
  illegal_address = 700,
  launch_out_of_resources = 701,
  launch_timeout = 702,
  peer_access_already_enabled = 704,
  assertion_failed = 710,
  too_many_peers = 711,
  hardware_stack_error = 714,
  launch_failed = 719
};

enum class device_attribute : int {
  max_threads_per_block = 1,
  max_block_x = 2,
  max_grid_x = 5,
  total_constant_memory = 9,
  warp_size = 10,
  clock_kilohertz = 13,
  multiprocessor_count = 16,
  has_error_correction = 32,
  l2_cache_size = 38,
  compute_capability_major = 75,
  compute_capability_minor = 76,
  has_native_host_atomics = 86,
  has_concurrent_managed_access = 89,
  reaches_registered_memory_in_place = 91,
  max_shared_memory_per_block = 97,
  has_virtual_memory_management = 102
};

enum class function_attribute : int { max_dynamic_shared_bytes = 8 };
enum class pointer_attribute : int { memory_type = 2 };
enum class memory_type : unsigned { unknown = 0, host = 1, device = 2 };
enum class jit_option : int { error_log = 5, error_log_bytes = 6, line_table = 13 };
enum class jit_input : int { ptx = 1 };
// NOLINTEND(performance-enum-size)

/// The handles of the two default streams. Null means the first.
inline constexpr std::uintptr_t legacy_stream = 1;
inline constexpr std::uintptr_t per_thread_stream = 2;

inline constexpr unsigned stream_non_blocking = 1;
inline constexpr unsigned event_without_timing = 2;
inline constexpr unsigned host_memory_portable_and_mapped = 1 | 2;
inline constexpr unsigned managed_attach_global = 1;

/// CUDA_MEMCPY2D.
struct rectangle_copy {
  struct side {
    std::size_t x_bytes = 0;
    std::size_t y = 0;
    memory_type type{};
    const void* host = nullptr;
    const void* device = nullptr;
    void* array = nullptr;
    std::size_t pitch = 0;
  };
  side source;
  side destination;
  std::size_t width_bytes = 0;
  std::size_t height = 0;
};

/// CUDA_KERNEL_NODE_PARAMS, in its first version.
struct kernel_call {
  function_handle function = nullptr;
  unsigned grid[3]{};
  unsigned block[3]{};
  unsigned shared_bytes = 0;
  void** parameters = nullptr;
  void** extra = nullptr;
};

/// CUlaunchAttribute, of CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION: the kernel may
/// start before the writes of the one before it have landed.
struct early_start {
  int id = 6;
  alignas(8) int is_allowed[16]{1};
};

/// CUlaunchConfig.
struct launch_config {
  unsigned grid[3]{};
  unsigned block[3]{};
  unsigned shared_bytes = 0;
  stream_handle stream = nullptr;
  const early_start* attributes = nullptr;
  unsigned attribute_count = 0;
};

/// CUmemLocation, of a device.
struct memory_location {
  int type = 1;
  int device = 0;
};

/// CUmemAllocationProp, of ordinary device memory.
struct physical_properties {
  int type = 1;
  int handle_types = 0;
  memory_location location;
  void* windows_data = nullptr;
  std::uint64_t flags = 0;
};

/// CUmemAccessDesc, for reading and writing.
struct memory_access {
  memory_location location;
  int flags = 3;
};

} // namespace kiln::cuda
