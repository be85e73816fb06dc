// Asks a driver what its platforms and devices are and can do.
#include "opencl/description.hpp"

#include "base/compiler_flags.hpp"
#include "base/error.hpp"
#include "base/settings.hpp"

#include <bit>
#include <pthread.h>

namespace kiln::opencl {
namespace {

using runtime::aspect;
namespace info = runtime::info;

bool lists(const runtime::device_info& d, std::string_view extension) {
  return std::ranges::find(d.extensions, extension) != d.extensions.end();
}

// The JIT writes PTX 7.8, for no architecture before sm_50.
constexpr int oldest_ptx_driver = 520;
constexpr unsigned oldest_compute_capability = 5;

std::vector<info::fp_config> fp_config_of(cl_device_id id, cl_uint name) {
  using enum info::fp_config;
  const auto bits = query<cl_device_fp_config>(id, name);
  std::vector<info::fp_config> config;
  for (const auto& [bit, meaning] :
       {std::pair<int, info::fp_config>{CL_FP_DENORM, denorm},
        {CL_FP_INF_NAN, inf_nan},
        {CL_FP_ROUND_TO_NEAREST, round_to_nearest},
        {CL_FP_ROUND_TO_ZERO, round_to_zero},
        {CL_FP_ROUND_TO_INF, round_to_inf},
        {CL_FP_FMA, fma},
        {CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, correctly_rounded_divide_sqrt},
        {CL_FP_SOFT_FLOAT, soft_float}}) {
    if ((bits & bit) != 0) {
      config.push_back(meaning);
    }
  }
  return config;
}

void read_identity(cl_device_id id, runtime::device_info& d) {
  d.name = query_text(id, CL_DEVICE_NAME);
  d.name.erase(d.name.find_last_not_of(' ') + 1);
  d.vendor = query_text(id, CL_DEVICE_VENDOR);
  d.vendor_id = query<cl_uint>(id, CL_DEVICE_VENDOR_ID);
  d.driver_version = query_text(id, CL_DRIVER_VERSION);
  d.version = d.backend_version = query_text(id, CL_DEVICE_VERSION);
  d.profile = query_text(id, CL_DEVICE_PROFILE);
  d.extensions = split(query_text(id, CL_DEVICE_EXTENSIONS), ' ');

  const auto type = query<cl_device_type>(id, CL_DEVICE_TYPE);
  const auto [device_type, type_aspect] =
      (type & CL_DEVICE_TYPE_GPU) != 0 ? std::pair{info::device_type::gpu, aspect::gpu}
      : (type & CL_DEVICE_TYPE_CPU) != 0
          ? std::pair{info::device_type::cpu, aspect::cpu}
          : std::pair{info::device_type::accelerator, aspect::accelerator};
  d.device_type = device_type;
  d.aspects = {type_aspect};
}

void check_ptx_device(cl_device_id id, const runtime::device_info& d) {
  if (std::atoi(d.driver_version.c_str()) < oldest_ptx_driver) {
    fail(errc::platform, d.name, " has driver ", d.driver_version, ", and Kiln needs ",
         oldest_ptx_driver, " or later; upgrade NVIDIA's driver");
  }
  const auto major = query<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
  if (major < oldest_compute_capability) {
    fail(errc::platform, d.name, " has compute capability ", major, ".",
         query<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV), ", and Kiln needs ",
         oldest_compute_capability, ".0 or later");
  }
}

/// What KILN_SEPARATE_MEMORY asks for, or null.
const memory_model_kind* forced_model() {
  using enum memory_model_kind;
  static constexpr std::pair<std::string_view, memory_model_kind> values[] = {
      {"1", resident_svm}, {"svm", listed_svm}, {"coarse", mapped_svm}, {"usm", intel_usm}};
  for (const auto& [value, kind] : values) {
    if (settings::get().separate_memory == value) {
      return &kind;
    }
  }
  return nullptr;
}

bool has_svm(cl_device_id id, cl_device_svm_capabilities kind) {
  return (query<cl_device_svm_capabilities>(id, CL_DEVICE_SVM_CAPABILITIES) & kind) != 0;
}

bool has_intel_usm(cl_device_id id, const runtime::device_info& d) {
  constexpr cl_bitfield needed =
      CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL;
  const auto has = [&](cl_uint kind) { return (query<cl_bitfield>(id, kind) & needed) == needed; };
  return lists(d, "cl_intel_unified_shared_memory") && has(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL) &&
         has(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL);
}

void check_usable(cl_device_id id, const runtime::device_info& d, const driver_traits& driver) {
  if (driver.takes_ptx) {
    check_ptx_device(id, d);
  }
  if (d.version.starts_with("OpenCL 1.")) {
    fail(errc::platform, d.name, " has ", d.version, ", and Kiln needs 2.1 or later");
  }
  if (!driver.takes_ptx && query<cl_uint>(id, CL_DEVICE_ADDRESS_BITS) != 64) {
    fail(errc::platform, d.name, " does not have pointers of 64 bits");
  }
  if (!driver.takes_ptx &&
      query_text(id, CL_DEVICE_IL_VERSION).find("SPIR-V") == std::string::npos) {
    fail(errc::platform, d.name, " does not take SPIR-V");
  }
}

/// Whether it runs the JIT's vector code, which reads each launch from the host's memory. Any other
/// device is treated as a GPU.
bool takes_vector_code(const runtime::device_info& d) {
  return d.is_cpu() && d.host_unified_memory;
}

/// A CPU's driver keeps a whole group's private memory on the stack of one of its threads.
std::uint64_t private_bytes_on_a_stack() {
  constexpr std::size_t drivers_own_bytes = std::size_t{256} << 10;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  std::size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes - std::min(drivers_own_bytes, bytes / 2);
}

void read_limits(cl_device_id id, runtime::device_info& d) {
#define KILN_READ(member, Type, name) d.member = query<Type>(id, CL_DEVICE_##name)
  KILN_READ(max_compute_units, cl_uint, MAX_COMPUTE_UNITS);
  KILN_READ(max_work_group_size, std::size_t, MAX_WORK_GROUP_SIZE);
  KILN_READ(max_parameter_size, std::size_t, MAX_PARAMETER_SIZE);
  KILN_READ(profiling_timer_resolution, std::size_t, PROFILING_TIMER_RESOLUTION);
  KILN_READ(max_mem_alloc_size, cl_ulong, MAX_MEM_ALLOC_SIZE);
  KILN_READ(global_mem_cache_line_size, cl_uint, GLOBAL_MEM_CACHELINE_SIZE);
  KILN_READ(global_mem_cache_size, cl_ulong, GLOBAL_MEM_CACHE_SIZE);
  KILN_READ(global_mem_size, cl_ulong, GLOBAL_MEM_SIZE);
  KILN_READ(max_constant_buffer_size, cl_ulong, MAX_CONSTANT_BUFFER_SIZE);
  KILN_READ(max_constant_args, cl_uint, MAX_CONSTANT_ARGS);
  KILN_READ(local_mem_size, cl_ulong, LOCAL_MEM_SIZE);
  KILN_READ(error_correction_support, cl_bool, ERROR_CORRECTION_SUPPORT);
  KILN_READ(printf_buffer_size, std::size_t, PRINTF_BUFFER_SIZE);
  KILN_READ(preferred_interop_user_sync, cl_bool, PREFERRED_INTEROP_USER_SYNC);
#define KILN_READ_WIDTHS(type, TYPE)                                                               \
  KILN_READ(preferred_vector_width_##type, cl_uint, PREFERRED_VECTOR_WIDTH_##TYPE);                \
  KILN_READ(native_vector_width_##type, cl_uint, NATIVE_VECTOR_WIDTH_##TYPE)
  KILN_READ_WIDTHS(char, CHAR);
  KILN_READ_WIDTHS(short, SHORT);
  KILN_READ_WIDTHS(int, INT);
  KILN_READ_WIDTHS(long, LONG);
  KILN_READ_WIDTHS(half, HALF);
  KILN_READ_WIDTHS(float, FLOAT);
  KILN_READ_WIDTHS(double, DOUBLE);
#undef KILN_READ_WIDTHS
#undef KILN_READ

  // Both enumerations count up from `none` as OpenCL's constants do.
  d.global_mem_cache_type =
      static_cast<info::global_mem_cache_type>(query<cl_uint>(id, CL_DEVICE_GLOBAL_MEM_CACHE_TYPE));
  d.local_mem_type =
      static_cast<info::local_mem_type>(query<cl_uint>(id, CL_DEVICE_LOCAL_MEM_TYPE));
  auto sizes = query_list<std::size_t>(id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  sizes.resize(3, 1);
  std::ranges::copy(sizes, d.max_local_size.begin());
}

void read_number_support(cl_device_id id, runtime::device_info& d, const driver_traits& driver) {
  d.single_fp_config = fp_config_of(id, CL_DEVICE_SINGLE_FP_CONFIG);
  if (lists(d, "cl_khr_fp64")) {
    d.aspects.push_back(aspect::fp64);
    d.double_fp_config = fp_config_of(id, CL_DEVICE_DOUBLE_FP_CONFIG);
  }
  d.aspects.push_back(aspect::fp16);
  if (lists(d, "cl_khr_fp16") && !driver.takes_ptx) {
    d.half_fp_config = fp_config_of(id, CL_DEVICE_HALF_FP_CONFIG);
  } else {
    // PTX has half precision, though the driver's OpenCL C does not. Elsewhere the JIT computes it
    // in float.
    using enum info::fp_config;
    d.half_fp_config = {denorm, inf_nan, round_to_nearest, fma};
    d.preferred_vector_width_half = d.native_vector_width_half =
        driver.takes_ptx ? 2 : d.native_vector_width_float;
  }
  if (lists(d, "cl_khr_int64_base_atomics") && lists(d, "cl_khr_int64_extended_atomics")) {
    d.aspects.push_back(aspect::atomic64);
  }
}

} // namespace

runtime::platform_info describe(cl_platform_id id) {
  return {sycl::backend::opencl, query_text(id, CL_PLATFORM_NAME),
          query_text(id, CL_PLATFORM_VENDOR), query_text(id, CL_PLATFORM_VERSION),
          query_text(id, CL_PLATFORM_PROFILE)};
}

// By the platform, since PoCL's own CUDA device also lists NVIDIA's extensions.
driver_traits traits_of(const runtime::platform_info& platform) {
  const bool is_nvidia = platform.name == "NVIDIA CUDA";
  const bool is_pocl = platform.name == "Portable Computing Language";
  // OpenCL leaves a binary's form to the driver, so only the versions that Kiln is tested with.
  const bool takes_bitcode =
      is_pocl && platform.version.find("PoCL 7.") != std::string::npos &&
      platform.version.find("LLVM " + llvm_major_version() + ".") != std::string::npos &&
      settings::get().spirv != "1";
  return {is_nvidia, is_nvidia, is_nvidia, is_pocl, takes_bitcode};
}

runtime::device_info describe(cl_device_id id, const driver_traits& driver) {
  runtime::device_info d;
  read_identity(id, d);
  check_usable(id, d, driver);
  read_limits(id, d);
  read_number_support(id, d, driver);
  if (driver.takes_ptx) {
    d.sub_group_size = query<cl_uint>(id, CL_DEVICE_WARP_SIZE_NV);
    d.max_group_count = {INT32_MAX, 65535, 65535};
    d.divides_sub_groups = true;
    d.is_preferred = true;
  } else {
    d.host_unified_memory =
        has_svm(id, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) && forced_model() == nullptr;
  }
  d.sub_group_sizes = {d.sub_group_size};
  if (takes_vector_code(d)) {
    d.needs_groups = false;
    d.sub_group_size = std::clamp(std::bit_floor(d.native_vector_width_float), 4U, 16U);
    d.sub_group_sizes = {1, 2, 4, 8, 16, 32, 64};
  } else if (d.is_cpu()) {
    d.max_group_private_bytes = private_bytes_on_a_stack();
  }
  d.derive_the_rest();
  return d;
}

memory_model_kind memory_model_of(cl_device_id id, const runtime::device_info& info,
                                  const driver_traits& driver) {
  using enum memory_model_kind;
  if (info.host_unified_memory ||
      (driver.keeps_memory_resident && has_svm(id, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))) {
    return resident_svm;
  }
  if (const memory_model_kind* forced = forced_model();
      forced != nullptr && has_svm(id, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)) {
    return *forced;
  }
  if (has_intel_usm(id, info)) {
    return intel_usm;
  }
  if (!has_svm(id, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)) {
    fail(errc::platform, info.name,
         " has neither Intel's USM with atomics nor shared virtual memory");
  }
  return has_svm(id, CL_DEVICE_SVM_FINE_GRAIN_BUFFER) ? listed_svm : mapped_svm;
}

program::target target_of(cl_device_id id, const runtime::device_info& info,
                          const driver_traits& driver) {
  program::target target;
  using enum program::code_format;
  target.is_cpu = takes_vector_code(info);
  target.format = driver.takes_ptx ? ptx : driver.takes_bitcode && target.is_cpu ? bitcode : spirv;
  if (driver.takes_ptx) {
    target.processor = concat("sm_", query<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                              query<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  }
  target.is_pocl = driver.is_pocl;
  target.has_fp16 = target.format != spirv || lists(info, "cl_khr_fp16");
  target.has_fp64 = info.has(aspect::fp64);
  target.extensions = query_text(id, CL_DEVICE_EXTENSIONS);
  target.sub_group_size = info.sub_group_size;
  // NVIDIA's driver counts its own hidden parameters in what it reports.
  target.max_parameter_bytes = std::min<std::size_t>(info.max_parameter_size, 4096);
  return target;
}

} // namespace kiln::opencl
