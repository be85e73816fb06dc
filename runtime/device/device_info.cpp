// What a device is and can do.
#include "device/device_info.hpp"

#include "device/axes.hpp"

#include <bit>

namespace kiln::runtime {
namespace {

constexpr std::array aspect_names{"cpu",
                                  "gpu",
                                  "accelerator",
                                  "custom",
                                  "emulated",
                                  "host_debuggable",
                                  "fp16",
                                  "fp64",
                                  "atomic64",
                                  "image",
                                  "online_compiler",
                                  "online_linker",
                                  "queue_profiling",
                                  "usm_device_allocations",
                                  "usm_host_allocations",
                                  "usm_atomic_host_allocations",
                                  "usm_shared_allocations",
                                  "usm_atomic_shared_allocations",
                                  "usm_system_allocations"};
static_assert(aspect_names.size() == static_cast<std::size_t>(aspect::usm_system_allocations) + 1);

} // namespace

bool device_info::has(aspect feature) const {
  return std::ranges::find(aspects, feature) != aspects.end();
}

bool device_info::allows_group(const axes& size) const {
  return fits(size, max_local_size) && volume(size) <= max_work_group_size;
}

std::string device_info::missing_feature(const format::record& unit) const {
  const auto& [required_group, hint, sub_group, aspects] = unit.attributes;
  const auto name_of = [](aspect feature) {
    const auto index = static_cast<std::size_t>(feature);
    return concat("aspect::", index < aspect_names.size() ? aspect_names[index] : "unknown");
  };
  for (const auto& [is_used, feature] : {std::pair{unit.features.fp16, aspect::fp16},
                                         {unit.features.fp64, aspect::fp64},
                                         {unit.features.atomic64, aspect::atomic64}}) {
    if (is_used && !has(feature)) {
      return name_of(feature);
    }
  }
  for (const std::uint64_t feature : aspects) {
    if (!has(static_cast<aspect>(feature))) {
      return name_of(static_cast<aspect>(feature));
    }
  }
  const auto is_part = [&](std::uint32_t size) {
    return divides_sub_groups && unit.features.prefers_warps && sub_group_size % size == 0;
  };
  if (sub_group != 0 && std::ranges::count(sub_group_sizes, sub_group) == 0 &&
      !is_part(sub_group)) {
    return concat("sub-groups of ", sub_group);
  }
  if (!required_group.empty() && !allows_group(by_axis(required_group, 1))) {
    return concat("work-groups of ", to_text(by_axis(required_group, 1), required_group.size()));
  }
  return {};
}

void device_info::derive_the_rest() {
  aspects.insert(aspects.end(),
                 {aspect::online_compiler, aspect::online_linker, aspect::queue_profiling,
                  aspect::usm_device_allocations, aspect::usm_host_allocations,
                  aspect::usm_shared_allocations, aspect::ext_oneapi_limited_graph,
                  aspect::ext_oneapi_graph, aspect::ext_oneapi_fragment, aspect::ext_oneapi_chunk});
  if (host_unified_memory) {
    aspects.insert(aspects.end(),
                   {aspect::usm_atomic_host_allocations, aspect::usm_atomic_shared_allocations,
                    aspect::usm_system_allocations});
  }
  std::ranges::sort(aspects);

  atomic_memory_order_capabilities = {memory_order::relaxed, memory_order::acquire,
                                      memory_order::release, memory_order::acq_rel,
                                      memory_order::seq_cst};
  atomic_fence_order_capabilities = atomic_memory_order_capabilities;
  atomic_fence_scope_capabilities = {memory_scope::work_item, memory_scope::sub_group,
                                     memory_scope::work_group, memory_scope::device,
                                     memory_scope::system};
  atomic_memory_scope_capabilities = atomic_fence_scope_capabilities;
  if (!host_unified_memory) {
    std::erase(atomic_memory_scope_capabilities, memory_scope::system);
  }

  max_work_item_dimensions = 3;
  max_num_sub_groups = max_work_group_size / std::ranges::min(sub_group_sizes);
  preferred_vector_width_long_long = preferred_vector_width_long;
  native_vector_width_long_long = native_vector_width_long;
  address_bits = 8 * sizeof(void*);
  is_endian_little = std::endian::native == std::endian::little;
  is_available = is_compiler_available = is_linker_available = queue_profiling = true;
  execution_capabilities = {info::execution_capability::exec_kernel};
  // A sub-buffer is a pointer into its parent, so it needs no more than the widest vec does.
  mem_base_addr_align = 8 * 128;
}

} // namespace kiln::runtime
