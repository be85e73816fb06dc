// The `host` device: kernels compiled for this processor, run on TBB.
#include "base/lifecycle/processors.hpp"
#include "device/registry.hpp"
#include "host/host_stream.hpp"
#include "memory/host_memory.hpp"

#include <cstring>
#include <unistd.h>

namespace kiln::host {
namespace {

using runtime::aspect;
namespace info = runtime::info;

runtime::device_info describe() {
  const runtime::processor& cpu = runtime::this_processor();
  runtime::device_info d;
  d.version = d.driver_version = d.backend_version = KILN_VERSION;
  d.device_type = info::device_type::cpu;
  d.name = cpu.name;
  d.vendor = cpu.vendor;
  d.vendor_id = cpu.vendor_id;
  d.aspects = {aspect::cpu, aspect::host_debuggable, aspect::fp16, aspect::fp64, aspect::atomic64};

  d.max_compute_units = processor_count();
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
  d.host_unified_memory = d.survives_fork = d.is_preferred = true;
  d.needs_groups = false;
  d.derive_the_rest();
  return d;
}

class host_device final : public runtime::device {
public:
  explicit host_device(runtime::platform& owner) : device(owner, describe(), loader_) {}

  std::uint32_t clock_megahertz() const override { return runtime::clock_megahertz(); }

  std::unique_ptr<runtime::allocation> allocate(runtime::memory_kind, std::size_t bytes,
                                                std::size_t alignment) override {
    return runtime::allocate_host_memory(bytes, alignment);
  }
  void copy(void* destination, const void* source, std::size_t bytes) override {
    std::memcpy(destination, source, bytes);
  }
  std::unique_ptr<runtime::stream> make_stream(bool) override { return make_host_stream(); }

private:
  timing_loader loader_;
};

constexpr std::array<std::string_view, 1> families{"host"};

class host_driver final : public runtime::driver {
public:
  std::string name() const override { return "Kiln"; }
  std::string_view family() const override { return families[0]; }
  bool may_have_gpus() const override { return false; }
  bool has_preferred_cpu() const override { return true; }

private:
  void load() override {
    add_device([&] { return new host_device(platform_); });
  }

  runtime::platform platform_{{sycl::backend::ext_kiln_host, "Kiln host", "Kiln", KILN_VERSION}};
};

const std::vector<runtime::driver*>& drivers() {
  static const auto* const all = new std::vector<runtime::driver*>{new host_driver};
  return *all;
}

} // namespace

extern constinit const runtime::backend backend{"host", families, drivers};

} // namespace kiln::host
