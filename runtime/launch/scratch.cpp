// The global memory in which reductions combine their partial results.
#include "launch/scratch.hpp"

#include "launch/prepare.hpp"

#include <bit>

namespace kiln::runtime {

std::shared_ptr<allocation> shared_scratch::reserve(device& owner, std::size_t bytes) {
  using sycl::detail::kernel_scratch;
  constexpr std::size_t least_bytes = 65536;
  static constexpr std::array<std::byte, kernel_scratch::counter_bytes> zeros{};
  static_assert(zeros.size() % kernel_scratch::alignment == 0);

  const std::lock_guard lock(mutex_);
  if (!memory_ || bytes_ < bytes) {
    const std::size_t capacity = std::bit_ceil(std::clamp(bytes, least_bytes, excessive_bytes));
    auto larger = allocate_or_throw(owner, memory_kind::device, zeros.size() + capacity,
                                    kernel_scratch::alignment);
    owner.copy(larger->data, zeros.data(), zeros.size());
    memory_ = std::move(larger);
    bytes_ = capacity;
  }
  return memory_;
}

} // namespace kiln::runtime
