// What all devices do alike.
#include "core/device.hpp"

#include "base/error.hpp"
#include "core/launch_plan.hpp"

#include <algorithm>
#include <bit>

namespace kiln::core {

bool device_info::has(aspect feature) const {
  return std::ranges::find(aspects, feature) != aspects.end();
}

void device_info::derive_the_rest() {
  aspects.insert(aspects.end(), {aspect::online_compiler, aspect::online_linker,
                                 aspect::queue_profiling, aspect::usm_device_allocations,
                                 aspect::usm_host_allocations, aspect::usm_shared_allocations});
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

void stream::finish_through(std::uint64_t ticket) {
  std::uint64_t known = finished_.load(std::memory_order_relaxed);
  while (known < ticket &&
         !finished_.compare_exchange_weak(known, ticket, std::memory_order_acq_rel)) {
  }
}

device::device(device_info description)
    : info(std::move(description)),
      limits{info.is_cpu(), info.max_compute_units, info.sub_group_size, info.max_work_group_size,
             info.local_mem_size} {}

program::kernel_table& device::kernels() {
  std::call_once(table_made_, [&] {
    table_ = std::make_unique<program::kernel_table>(
        loader(), info.name,
        [this](const format::record& unit) { return missing_feature(unit, info); });
  });
  return *table_;
}

std::shared_ptr<program::failure_record> device::borrow_failure_record() {
  using program::failure_record;
  std::unique_lock lock(failure_mutex_);
  if (free_failure_records_.empty()) {
    constexpr std::size_t count = 1024;
    failure_blocks_.push_back(allocate_or_throw(
        *this, memory_kind::host, count * sizeof(failure_record), alignof(failure_record)));
    free_failure_records_.reserve(count * failure_blocks_.size());
    for (std::size_t i = 0; i < count; ++i) {
      free_failure_records_.push_back(
          reinterpret_cast<failure_record*>(failure_blocks_.back()->data) + i);
    }
  }
  failure_record* record = free_failure_records_.back();
  free_failure_records_.pop_back();
  lock.unlock();
  *record = {};
  return {record, [this](failure_record* returned) {
            const std::lock_guard guard(failure_mutex_);
            free_failure_records_.push_back(returned);
          }};
}

std::unique_ptr<allocation> allocate_or_throw(device& owner, memory_kind kind, std::size_t bytes,
                                              std::size_t alignment) {
  auto memory = owner.allocate(kind, std::max<std::size_t>(bytes, 1), alignment);
  if (!memory) {
    fail(errc::memory_allocation, "cannot allocate ", bytes, " bytes on ", owner.info.name);
  }
  return memory;
}

} // namespace kiln::core
