// Asks the driver what a GPU is and can do.
#include "cuda/description.hpp"

#include "base/error.hpp"

namespace kiln::cuda {
namespace {

using enum device_attribute;
using runtime::aspect;
namespace info = runtime::info;

constexpr std::uint32_t oldest_compute_capability = 5;
constexpr std::uint32_t nvidia_vendor_id = 0x10de;
constexpr const char* vendor = "NVIDIA Corporation";
/// What every driver takes.
constexpr std::uint32_t most_parameter_bytes = 4096;

std::string driver_version() {
  int version = 0;
  KILN_CU(cuDriverGetVersion, &version);
  return concat("CUDA ", version / 1000, '.', version % 1000 / 10);
}

void read_identity(int gpu, runtime::device_info& d) {
  std::array<char, 256> name{};
  KILN_CU(cuDeviceGetName, name.data(), name.size() - 1, gpu);
  d.name = name.data();
  d.vendor = vendor;
  d.vendor_id = nvidia_vendor_id;
  d.device_type = info::device_type::gpu;
  d.is_preferred = true;
  d.driver_version = driver_version();
  const std::uint32_t major = attribute_of(gpu, compute_capability_major);
  d.version = d.backend_version = concat(major, '.', attribute_of(gpu, compute_capability_minor));
  if (major < oldest_compute_capability) {
    fail(errc::platform, d.name, " has compute capability ", d.version, ", and Kiln needs ",
         oldest_compute_capability, ".0 or later");
  }
}

void read_limits(int gpu, runtime::device_info& d) {
  d.max_compute_units = attribute_of(gpu, multiprocessor_count);
  d.max_work_group_size = attribute_of(gpu, max_threads_per_block);
  for (int axis = 0; axis < 3; ++axis) {
    d.max_local_size[axis] = attribute_of(gpu, max_block_x, axis);
    d.max_group_count[axis] = attribute_of(gpu, max_grid_x, axis);
  }
  d.sub_group_size = attribute_of(gpu, warp_size);
  d.sub_group_sizes = {d.sub_group_size};
  d.divides_sub_groups = true;
  d.max_parameter_size = most_parameter_bytes;
  d.profiling_timer_resolution = 500;

  std::size_t bytes = 0;
  KILN_CU(cuDeviceTotalMem, &bytes, gpu);
  d.global_mem_size = d.max_mem_alloc_size = bytes;
  d.global_mem_cache_type = info::global_mem_cache_type::read_write;
  d.global_mem_cache_line_size = 128;
  d.global_mem_cache_size = attribute_of(gpu, l2_cache_size);
  d.max_constant_buffer_size = attribute_of(gpu, total_constant_memory);
  d.max_constant_args = most_parameter_bytes / sizeof(void*);
  d.local_mem_type = info::local_mem_type::local;
  d.local_mem_size = attribute_of(gpu, max_shared_memory_per_block);
  d.error_correction_support = attribute_of(gpu, has_error_correction) != 0;
}

void set_number_support(runtime::device_info& d) {
  d.aspects = {aspect::gpu, aspect::fp16, aspect::fp64, aspect::atomic64};
  d.native_vector_width_char = d.native_vector_width_short = d.native_vector_width_int =
      d.native_vector_width_long = d.native_vector_width_float = d.native_vector_width_double = 1;
  d.preferred_vector_width_char = d.preferred_vector_width_short = d.preferred_vector_width_int =
      d.preferred_vector_width_long = d.preferred_vector_width_float =
          d.preferred_vector_width_double = 1;
  d.native_vector_width_half = d.preferred_vector_width_half = 2;
  using enum info::fp_config;
  d.half_fp_config = {denorm, inf_nan, round_to_nearest, fma};
  d.double_fp_config =
      d.single_fp_config = {denorm, inf_nan, round_to_nearest, round_to_zero, round_to_inf, fma};
  d.single_fp_config.push_back(correctly_rounded_divide_sqrt);
}

} // namespace

std::uint32_t attribute_of(int gpu, device_attribute name, int axis) {
  int value = 0;
  KILN_CU(cuDeviceGetAttribute, &value,
          static_cast<device_attribute>(static_cast<int>(name) + axis), gpu);
  return value;
}

runtime::platform_info describe_platform() {
  return {sycl::backend::ext_oneapi_cuda, "NVIDIA CUDA driver", vendor, driver_version()};
}

runtime::device_info describe(int gpu) {
  runtime::device_info d;
  read_identity(gpu, d);
  read_limits(gpu, d);
  set_number_support(d);
  if (attribute_of(gpu, has_native_host_atomics) != 0) {
    d.aspects.push_back(aspect::usm_atomic_host_allocations);
  }
  d.derive_the_rest();
  constexpr std::uint32_t first_with_scopes = 6;
  if (attribute_of(gpu, compute_capability_major) >= first_with_scopes) {
    d.atomic_memory_scope_capabilities = d.atomic_fence_scope_capabilities;
  }
  return d;
}

program::target target_of(int gpu) {
  return {.format = program::code_format::ptx,
          .processor = concat("sm_", attribute_of(gpu, compute_capability_major),
                              attribute_of(gpu, compute_capability_minor)),
          .is_cpu = false,
          .is_cuda = true,
          .sub_group_size = attribute_of(gpu, warp_size),
          .max_parameter_bytes = most_parameter_bytes};
}

} // namespace kiln::cuda
