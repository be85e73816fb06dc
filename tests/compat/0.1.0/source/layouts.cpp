// Prints what a program compiles in about the public types: how each lies in memory and is passed
// to a function, and the values of the enumerators.
#include <sycl/ext/kiln.hpp>

#include <cstdio>

namespace {

template <typename T>
void print_type(const char* name) {
  std::printf("%s: size %zu, alignment %zu%s\n", name, sizeof(T), alignof(T),
              __is_trivially_relocatable(T) ? ", trivial for calls" : "");
}

template <typename E>
void print_enumeration(const char* name, std::initializer_list<E> values) {
  std::printf("%s: size %zu, values", name, sizeof(E));
  for (const E value : values) {
    std::printf(" %d", static_cast<int>(value));
  }
  std::printf("\n");
}

} // namespace

#define TYPE(...) print_type<__VA_ARGS__>(#__VA_ARGS__)
#define ENUMERATION(name, ...)                                                                     \
  {                                                                                                \
    using E = name;                                                                                \
    print_enumeration(#name, {__VA_ARGS__});                                                       \
  }

int main() {
  using namespace sycl;
  namespace kiln = ext::kiln;
  TYPE(platform);
  TYPE(device);
  TYPE(context);
  TYPE(queue);
  TYPE(event);
  TYPE(handler);
  TYPE(interop_handle);
  TYPE(exception);
  TYPE(exception_list);
  TYPE(async_handler);
  TYPE(property_list);
  TYPE(property::buffer::use_mutex);
  TYPE(property::buffer::context_bound);
  TYPE(decltype(aspect_selector({})));
  TYPE(kernel);
  TYPE(kernel_id);
  TYPE(kernel_bundle<bundle_state::executable>);
  TYPE(device_image<bundle_state::executable>);
  TYPE(kernel_handler);
  TYPE(specialization_id<int>);
  TYPE(buffer<int, 1>);
  TYPE(buffer<int, 3>);
  TYPE(accessor<int, 0>);
  TYPE(accessor<int, 1>);
  TYPE(accessor<int, 3>);
  TYPE(accessor<int, 1>::iterator);
  TYPE(accessor<int, 3>::iterator);
  TYPE(host_accessor<int, 2>);
  TYPE(local_accessor<int, 1>);
  TYPE(local_accessor<int, 3>);
  TYPE(usm_allocator<int, usm::alloc::shared>);
  TYPE(image_sampler);
  TYPE(unsampled_image<2>);
  TYPE(sampled_image<2>);
  TYPE(host_unsampled_image_accessor<float4, 2>);
  TYPE(host_sampled_image_accessor<float4, 2>);
  TYPE(stream);
  TYPE(id<1>);
  TYPE(id<3>);
  TYPE(range<1>);
  TYPE(range<3>);
  TYPE(nd_range<2>);
  TYPE(item<2>);
  TYPE(item<2, false>);
  TYPE(nd_item<2>);
  TYPE(h_item<2>);
  TYPE(group<2>);
  TYPE(sub_group);
  TYPE(device_event);
  TYPE(private_memory<int, 1>);
  TYPE(atomic_ref<int, memory_order::relaxed, memory_scope::device>);
  TYPE(decltype(reduction(static_cast<int*>(nullptr), plus<int>())));
  TYPE(raw_global_ptr<int>);
  TYPE(decorated_local_ptr<int>);
  TYPE(span<int>);
  TYPE(span<int, 4>);
  TYPE(half);
  TYPE(char3);
  TYPE(half2);
  TYPE(float3);
  TYPE(float4);
  TYPE(int8);
  TYPE(double16);
  TYPE(marray<float, 3>);
  TYPE(kiln::codelet);
  TYPE(kiln::codelet_options);
  TYPE(kiln::jit_statistics);
  TYPE(kiln::specialized<double>);
  TYPE(kiln::linked_kernel<plus<int>>);

  ENUMERATION(errc, E::success, E::runtime, E::kernel, E::accessor, E::nd_range, E::event,
              E::kernel_argument, E::build, E::invalid, E::memory_allocation, E::platform,
              E::profiling, E::feature_not_supported, E::kernel_not_supported, E::backend_mismatch);
  ENUMERATION(aspect, E::cpu, E::gpu, E::accelerator, E::custom, E::emulated, E::host_debuggable,
              E::fp16, E::fp64, E::atomic64, E::image, E::online_compiler, E::online_linker,
              E::queue_profiling, E::usm_device_allocations, E::usm_host_allocations,
              E::usm_atomic_host_allocations, E::usm_shared_allocations,
              E::usm_atomic_shared_allocations, E::usm_system_allocations);
  ENUMERATION(backend, E::ext_kiln_host, E::opencl);
  ENUMERATION(access_mode, E::read, E::write, E::read_write, E::discard_write,
              E::discard_read_write, E::atomic);
  ENUMERATION(target, E::device, E::host_task, E::constant_buffer, E::local, E::host_buffer,
              E::image, E::host_image, E::image_array, E::global_buffer);
  ENUMERATION(access::address_space, E::global_space, E::local_space, E::constant_space,
              E::private_space, E::generic_space);
  ENUMERATION(memory_order, E::relaxed, E::acquire, E::release, E::acq_rel, E::seq_cst);
  ENUMERATION(memory_scope, E::work_item, E::sub_group, E::work_group, E::device, E::system);
  ENUMERATION(usm::alloc, E::host, E::device, E::shared, E::unknown);
  ENUMERATION(bundle_state, E::input, E::object, E::executable);
  ENUMERATION(image_format, E::r8g8b8a8_unorm, E::r16g16b16a16_unorm, E::r8g8b8a8_sint,
              E::r16g16b16a16_sint, E::r32b32g32a32_sint, E::r8g8b8a8_uint, E::r16g16b16a16_uint,
              E::r32b32g32a32_uint, E::r16b16g16a16_sfloat, E::r32g32b32a32_sfloat,
              E::b8g8r8a8_unorm);
  ENUMERATION(addressing_mode, E::mirrored_repeat, E::repeat, E::clamp_to_edge, E::clamp, E::none);
  ENUMERATION(filtering_mode, E::nearest, E::linear);
  ENUMERATION(coordinate_normalization_mode, E::normalized, E::unnormalized);
  ENUMERATION(stream_manipulator, E::flush, E::dec, E::hex, E::oct, E::noshowbase, E::showbase,
              E::noshowpos, E::showpos, E::endl, E::fixed, E::scientific, E::hexfloat,
              E::defaultfloat);
  ENUMERATION(info::device_type, E::cpu, E::gpu, E::accelerator, E::custom, E::automatic, E::host,
              E::all);
  ENUMERATION(info::partition_property, E::no_partition, E::partition_equally,
              E::partition_by_counts, E::partition_by_affinity_domain);
  ENUMERATION(info::partition_affinity_domain, E::not_applicable, E::numa, E::L4_cache, E::L3_cache,
              E::L2_cache, E::L1_cache, E::next_partitionable);
  ENUMERATION(info::local_mem_type, E::none, E::local, E::global);
  ENUMERATION(info::fp_config, E::denorm, E::inf_nan, E::round_to_nearest, E::round_to_zero,
              E::round_to_inf, E::fma, E::correctly_rounded_divide_sqrt, E::soft_float);
  ENUMERATION(info::global_mem_cache_type, E::none, E::read_only, E::read_write);
  ENUMERATION(info::execution_capability, E::exec_kernel, E::exec_native_kernel);
  ENUMERATION(info::event_command_status, E::submitted, E::running, E::complete);
}
