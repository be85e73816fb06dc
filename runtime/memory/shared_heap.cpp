// Allocates mirrored shared memory.
#include "memory/shared_heap.hpp"

#include <bit>

namespace kiln::runtime {
namespace {

/// One large page of a GPU.
constexpr std::size_t slab_bytes = std::size_t{2} << 20;
/// A slot is a power of two, so a larger one could waste much.
constexpr std::size_t largest_slot = std::size_t{128} << 10;

} // namespace

/// A mirror that is cut into slots of one size.
struct shared_heap::slab {
  std::unique_ptr<allocation> memory;
  std::size_t slot_bytes;
  std::vector<std::byte*> free_slots;
};

class shared_heap::slot final : public allocation {
public:
  slot(shared_heap& heap, slab& owner, std::byte* start)
      : allocation(start), heap_(heap), owner_(owner) {}
  ~slot() override { heap_.release(owner_, data); }

  bool is_on_host() const override { return false; }

private:
  shared_heap& heap_;
  slab& owner_;
};

shared_heap::~shared_heap() {
  for (const auto& [slot_bytes, slabs] : open_) {
    std::ranges::for_each(slabs, std::default_delete<slab>());
  }
}

std::unique_ptr<allocation> shared_heap::make_mirror(std::size_t bytes, std::size_t alignment,
                                                     std::size_t slot_bytes) {
  const std::size_t page = mirror_set::page_bytes();
  auto memory = pages_((bytes + page - 1) / page * page, std::max(alignment, page));
  return memory ? mirrors_.add(std::move(memory), bytes, slot_bytes) : nullptr;
}

std::unique_ptr<allocation> shared_heap::allocate(std::size_t bytes, std::size_t alignment) {
  if (bytes > PTRDIFF_MAX / 2) {
    return nullptr;
  }
  if (bytes > largest_slot || alignment > mirror_set::page_bytes()) {
    return make_mirror(bytes, alignment, SIZE_MAX);
  }
  const std::size_t slot_bytes = std::max(std::bit_ceil(bytes), mirror_set::page_bytes());
  std::unique_lock lock(mutex_);
  std::set<slab*>& slabs = open_[slot_bytes];
  if (slabs.empty()) {
    auto added = std::make_unique<slab>(make_mirror(slab_bytes, 1, slot_bytes), slot_bytes);
    if (!added->memory) {
      return nullptr;
    }
    for (std::size_t end = slab_bytes; end != 0; end -= slot_bytes) {
      added->free_slots.push_back(added->memory->data + end - slot_bytes);
    }
    slabs.insert(added.release());
  }
  slab& owner = **slabs.begin();
  auto taken = std::make_unique<slot>(*this, owner, owner.free_slots.back());
  owner.free_slots.pop_back();
  if (owner.free_slots.empty()) {
    slabs.erase(&owner);
  }
  lock.unlock();
  mirrors_.renew(taken->data, bytes);
  return taken;
}

void shared_heap::release(slab& owner, std::byte* start) {
  // In a forked child, a thread that no longer exists may hold the mutex.
  if (generation_ != fork_generation()) {
    return;
  }
  std::unique_ptr<slab> emptied;
  const std::lock_guard lock(mutex_);
  std::set<slab*>& slabs = open_[owner.slot_bytes];
  owner.free_slots.push_back(start);
  slabs.insert(&owner);
  // The last one stays, for a program that allocates and frees in a loop.
  if (owner.free_slots.size() * owner.slot_bytes == slab_bytes && slabs.size() > 1) {
    slabs.erase(&owner);
    emptied.reset(&owner);
  }
}

} // namespace kiln::runtime
