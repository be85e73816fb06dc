// Allocates, frees and identifies unified shared memory.
#include "api/state.hpp"
#include "memory/usm_table.hpp"
#include "schedule/scheduler.hpp"

#include <sycl/runtime/usm.hpp>

#include <bit>

namespace sycl {

using detail::fail;
using kiln::runtime::memory_kind;
using kiln::runtime::usm_table;

namespace {

static_assert(static_cast<int>(memory_kind::host) == static_cast<int>(usm::alloc::host) &&
              static_cast<int>(memory_kind::device) == static_cast<int>(usm::alloc::device) &&
              static_cast<int>(memory_kind::shared) == static_cast<int>(usm::alloc::shared));

std::optional<kiln::runtime::usm_block> find_in(const context& owner, const void* memory) {
  const auto block = usm_table::get().find(memory);
  return block && block->context == &detail::state_of(owner) ? block : std::nullopt;
}

} // namespace

void detail::check_usm(const device* target, const context& owner, usm::alloc kind) {
  if (kind != usm::alloc::host) {
    state_of(owner).device_for(*target);
  }
}

void* detail::allocate_usm(std::size_t alignment, std::size_t count, std::size_t element_size,
                           std::size_t element_alignment, const device* target,
                           const context& owner, usm::alloc kind) {
  check_usm(target, owner, kind);
  std::size_t bytes = 0;
  if (kind == usm::alloc::unknown || (alignment != 0 && !std::has_single_bit(alignment)) ||
      __builtin_mul_overflow(count, element_size, &bytes) || bytes == 0 || bytes > PTRDIFF_MAX) {
    return nullptr;
  }
  context_state& context = state_of(owner);
  runtime::device& worker =
      kind == usm::alloc::host ? *context.devices.front() : context.device_for(*target);
  worker.check_usable();
  const auto memory_kind = static_cast<runtime::memory_kind>(kind);
  auto memory = worker.allocate(memory_kind, bytes + runtime::allocation_gap,
                                std::max(alignment, element_alignment));
  return memory ? usm_table::get().add(std::move(memory), bytes, memory_kind, worker, context)
                : nullptr;
}

void detail::throw_allocation_failure(std::size_t count, std::size_t element_size) {
  fail(errc::memory_allocation, "usm_allocator cannot allocate ", count, " elements of ",
       element_size, " bytes");
}

void free(void* memory, const context&) {
  // SYCL leaves it undefined to free memory that is in use, but programs expect CUDA's wait.
  if (const auto block = usm_table::get().find(memory); block && block->start == memory) {
    kiln::runtime::scheduler::get().wait_for_users({block->start, block->bytes});
  }
  if (memory != nullptr && !usm_table::get().remove(memory)) {
    fail(errc::invalid,
         "sycl::free was given a pointer that is not the start of a live allocation");
  }
}

void free(void* memory, const queue& user) { free(memory, detail::state_of(user).context); }

usm::alloc get_pointer_type(const void* memory, const context& owner) {
  const auto block = find_in(owner, memory);
  return block ? static_cast<usm::alloc>(block->kind) : usm::alloc::unknown;
}

device get_pointer_device(const void* memory, const context& owner) {
  const auto block = find_in(owner, memory);
  if (!block) {
    fail(errc::invalid, "the pointer is not in unified shared memory of this context");
  }
  return detail::state_of(owner).member_for(*block->owner);
}

} // namespace sycl
