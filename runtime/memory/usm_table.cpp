// Every live allocation of unified shared memory, found by any address inside it.
#include "memory/usm_table.hpp"

#include <array>

namespace kiln::runtime {

usm_table& usm_table::get() {
  static auto* const table = new usm_table;
  return *table;
}

void* usm_table::add(std::unique_ptr<allocation> memory, std::size_t bytes, memory_kind kind,
                     device& owner, counted& context) {
  std::byte* start = memory->data;
  entry added{{start, bytes, kind, memory->is_on_host(), &owner, &context},
              ref<counted>(&context),
              std::move(memory)};
  const std::lock_guard lock(mutex_);
  added.block.serial = ++additions_;
  entries_.emplace(reinterpret_cast<std::uintptr_t>(start), std::move(added));
  return start;
}

bool usm_table::remove(const void* start) {
  std::unique_lock lock(mutex_);
  const auto removed = entries_.extract(reinterpret_cast<std::uintptr_t>(start));
  removals_.store(removals() + 1, std::memory_order_relaxed);
  lock.unlock();
  return !removed.empty();
}

std::optional<usm_block> usm_table::find(const void* address) const {
  const auto position = reinterpret_cast<std::uintptr_t>(address);
  // A program launches its kernels on the same few pointers again and again.
  struct answer {
    usm_block block{};
    std::uint64_t removals = 0;
  };
  constexpr int place_bits = 5;
  static constinit thread_local std::array<answer, 1 << place_bits> recent{};
  answer& known = recent[position * 0x9E3779B97F4A7C15 >> (64 - place_bits)];
  if (position - reinterpret_cast<std::uintptr_t>(known.block.start) < known.block.bytes &&
      known.removals == removals()) {
    return known.block;
  }
  const std::lock_guard lock(mutex_);
  auto found = entries_.upper_bound(position);
  if (found == entries_.begin()) {
    return std::nullopt;
  }
  --found;
  const usm_block& block = found->second.block;
  if (position - found->first >= block.bytes) {
    return std::nullopt;
  }
  known = {block, removals()};
  return block;
}

} // namespace kiln::runtime
