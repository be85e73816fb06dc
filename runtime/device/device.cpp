// What all devices do alike.
#include "device/device.hpp"

#include "base/error.hpp"

#include <algorithm>

namespace kiln::runtime {
namespace {

/// Guards the failure records of every device.
std::mutex& failure_mutex() {
  static constinit std::mutex mutex;
  [[maybe_unused]] static const bool is_held = (hold_across_fork(fork_rank::table, mutex), true);
  return mutex;
}

} // namespace

device::device(runtime::platform& owner, device_info description, program::loader& code)
    : platform(owner), info(std::move(description)),
      limits{info.is_cpu() && !info.needs_groups, info.max_compute_units, info.sub_group_size,
             info.max_work_group_size, info.local_mem_size},
      builder(code, info.name,
              [this](const format::record& unit) { return info.missing_feature(unit); }) {}

void device::refuse_forked_child() const {
  fail(errc::runtime, info.name, " (", platform.info.name,
       ") cannot be used after fork, because its driver was loaded in the parent. Fork before "
       "listing the devices, start the child with exec, or use the host device");
}

std::shared_ptr<program::failure_record> device::borrow_failure_record() {
  using program::failure_record;
  std::unique_lock lock(failure_mutex());
  if (free_failure_records_.empty()) {
    const std::size_t count = lends_host_memory() ? 1 : 1024;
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
            const std::lock_guard guard(failure_mutex());
            free_failure_records_.push_back(returned);
          }};
}

std::unique_ptr<allocation> allocate_or_throw(device& owner, memory_kind kind, std::size_t bytes,
                                              std::size_t alignment) {
  owner.check_usable();
  auto memory = owner.allocate(kind, std::max<std::size_t>(bytes, 1), alignment);
  if (!memory) {
    fail(errc::memory_allocation, "cannot allocate ", bytes, " bytes on ", owner.info.name);
  }
  return memory;
}

} // namespace kiln::runtime
