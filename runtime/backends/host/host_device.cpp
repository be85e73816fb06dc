// The `host` device: kernels compiled for this processor, run on TBB.
#include "host/host_device.hpp"

#include "core/host_memory.hpp"
#include "host/host_stream.hpp"
#include "host/parallel.hpp"

#include <cstring>
#include <unistd.h>

namespace kiln::host {
namespace {

using core::aspect;
namespace info = core::info;

core::device_info describe() {
  const processor& cpu = this_processor();
  core::device_info d;
  d.backend = sycl::backend::ext_kiln_host;
  d.platform_name = "Kiln host";
  d.platform_vendor = "Kiln";
  d.platform_version = d.version = d.driver_version = d.backend_version = KILN_VERSION;
  d.device_type = info::device_type::cpu;
  d.name = cpu.name;
  d.vendor = cpu.vendor;
  d.vendor_id = cpu.vendor_id;
  d.profile = "FULL_PROFILE";
  d.aspects = {aspect::cpu, aspect::host_debuggable, aspect::fp16, aspect::fp64, aspect::atomic64};

  d.max_compute_units = thread_count();
  d.max_work_group_size = cpu.max_work_group_size;
  d.max_local_size.fill(cpu.max_work_group_size);
  d.sub_group_size = cpu.sub_group_size;
  d.sub_group_sizes = cpu.sub_group_sizes;
  d.max_parameter_size = UINT32_MAX;
  d.profiling_timer_resolution = 1;

  const std::uint32_t bytes = cpu.vector_bytes;
  d.native_vector_width_char = d.preferred_vector_width_char = bytes;
  d.native_vector_width_short = d.preferred_vector_width_short = bytes / 2;
  d.native_vector_width_int = d.preferred_vector_width_int = bytes / 4;
  d.native_vector_width_long = d.preferred_vector_width_long = bytes / 8;
  d.native_vector_width_half = d.preferred_vector_width_half = bytes / 4; // Computed as float.
  d.native_vector_width_float = d.preferred_vector_width_float = bytes / 4;
  d.native_vector_width_double = d.preferred_vector_width_double = bytes / 8;
  using enum info::fp_config;
  d.half_fp_config = d.double_fp_config =
      d.single_fp_config = {denorm, inf_nan, round_to_nearest, round_to_zero, round_to_inf, fma};
  d.single_fp_config.push_back(correctly_rounded_divide_sqrt);

  d.global_mem_size = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  d.max_mem_alloc_size = d.max_constant_buffer_size = d.global_mem_size;
  d.max_constant_args = UINT32_MAX;
  d.global_mem_cache_type = info::global_mem_cache_type::read_write;
  d.global_mem_cache_line_size = cpu.cache_line_bytes;
  d.global_mem_cache_size = cpu.cache_bytes;
  d.local_mem_type = info::local_mem_type::global;
  d.local_mem_size = cpu.local_memory_bytes;
  d.host_unified_memory = true;
  d.derive_the_rest();
  return d;
}

class host_device final : public core::device {
public:
  host_device() : device(describe()) {}

  std::uint32_t clock_megahertz() const override { return host::clock_megahertz(); }

  std::unique_ptr<core::allocation> allocate(core::memory_kind, std::size_t bytes,
                                             std::size_t alignment) override {
    return core::allocate_host_memory(bytes, alignment);
  }
  void copy(void* destination, const void* source, std::size_t bytes) override {
    std::memcpy(destination, source, bytes);
  }
  std::unique_ptr<core::stream> make_stream(bool) override { return make_host_stream(); }

private:
  program::loader& loader() override { return loader_; }

  timing_loader loader_;
};

} // namespace

core::device& the_device() {
  static auto* const device = new host_device;
  return *device;
}

} // namespace kiln::host
