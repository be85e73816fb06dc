// Keeps the blocks that a program frees, for its next allocations.
#include "memory/pool.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace kiln::runtime {
namespace {

/// Similar sizes share blocks, at the cost of an eighth of a block or one of a GPU's large pages.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::clamp<std::size_t>(std::bit_floor(bytes) / 8, 512, 2 << 20);
  return (bytes + step - 1) / step * step;
}

} // namespace

class memory_pool::lease final : public allocation {
public:
  lease(memory_pool& pool, std::unique_ptr<allocation> block, std::size_t bytes)
      : allocation(block->data), pool_(pool), block_(std::move(block)), bytes_(bytes) {}
  ~lease() override { pool_.keep(std::move(block_), bytes_); }

  bool is_on_host() const override { return block_->is_on_host(); }

private:
  memory_pool& pool_;
  std::unique_ptr<allocation> block_;
  std::size_t bytes_;
};

std::unique_ptr<allocation> memory_pool::allocate(std::size_t bytes, std::size_t alignment) {
  if (bytes > PTRDIFF_MAX / 2 || alignment > PTRDIFF_MAX / 2) {
    return nullptr;
  }
  bytes = size_class(bytes);
  std::unique_ptr<allocation> block = take(bytes, alignment);
  if (!block) {
    block = driver_(bytes, alignment);
  }
  if (!block && give_back()) {
    block = driver_(bytes, alignment);
  }
  return block ? std::make_unique<lease>(*this, std::move(block), bytes) : nullptr;
}

std::unique_ptr<allocation> memory_pool::take(std::size_t bytes, std::size_t alignment) {
  const std::lock_guard lock(mutex_);
  const auto after = blocks_.upper_bound({bytes, UINT64_MAX});
  if (after == blocks_.begin()) {
    return nullptr;
  }
  const auto newest = std::prev(after);
  if (newest->first.first != bytes ||
      reinterpret_cast<std::uintptr_t>(newest->second->data) % alignment != 0) {
    return nullptr;
  }
  sizes_by_age_.erase(newest->first.second);
  kept_bytes_ -= bytes;
  return std::move(blocks_.extract(newest).mapped());
}

void memory_pool::keep(std::unique_ptr<allocation> block, std::size_t bytes) {
  // In a forked child, a thread that no longer exists may hold the mutex.
  if (bytes > most_kept_bytes_ || generation_ != fork_generation()) {
    return;
  }
  {
    const std::lock_guard lock(mutex_);
    sizes_by_age_.emplace(++frees_, bytes);
    blocks_.emplace(std::pair{bytes, frees_}, std::move(block));
    kept_bytes_ += bytes;
  }
  trim(most_kept_bytes_);
}

bool memory_pool::trim(std::size_t most_bytes) {
  std::vector<std::unique_ptr<allocation>> freed; // The driver is called without the mutex.
  const std::lock_guard lock(mutex_);
  while (kept_bytes_ > most_bytes) {
    const auto [age, bytes] = *sizes_by_age_.begin();
    sizes_by_age_.erase(age);
    freed.push_back(std::move(blocks_.extract({bytes, age}).mapped()));
    kept_bytes_ -= bytes;
  }
  return !freed.empty();
}

} // namespace kiln::runtime
