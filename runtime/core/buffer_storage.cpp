// Moves a buffer's contents between memories, and finds the commands that conflict over them.
#include "core/buffer_storage.hpp"

#include "base/error.hpp"
#include "base/trace.hpp"

#include <bit>
#include <cstring>

namespace kiln::core {
namespace {

constexpr std::uint64_t host_bit = 1;

} // namespace

// An empty buffer still orders the commands that use it, so it is tracked as one byte.
buffer_storage::buffer_storage(std::size_t bytes, std::size_t alignment, const void* initial,
                               host_source source)
    : bytes_(bytes), alignment_(alignment), initial_(static_cast<const std::byte*>(initial)),
      host_source_(std::move(source)),
      current_(std::max<std::size_t>(bytes, 1), initial != nullptr ? host_bit : 0),
      users_(std::max<std::size_t>(bytes, 1), {}) {}

std::byte* buffer_storage::host_copy() {
  if (host_ == nullptr) {
    host_ = static_cast<std::byte*>(host_source_());
    if (initial_ != nullptr && initial_ != host_) {
      std::memcpy(host_, initial_, bytes_);
    }
  }
  return host_;
}

std::size_t buffer_storage::index_of(device* place) {
  const auto found = std::ranges::find(device_copies_, place, &device_copy::place);
  if (found != device_copies_.end()) {
    return found - device_copies_.begin();
  }
  if (device_copies_.size() == 63) {
    fail(errc::runtime, "a buffer cannot be used on more than 63 devices");
  }
  device_copies_.push_back(
      {place, allocate_or_throw(*place, memory_kind::device, bytes_ + allocation_gap, alignment_)});
  return device_copies_.size() - 1;
}

buffer_storage::place_set buffer_storage::bit_of(device* place) {
  return place == nullptr ? host_bit : place_set{2} << index_of(place);
}

std::byte* buffer_storage::address(device* place) {
  const std::lock_guard lock(copies_mutex_);
  return place == nullptr ? host_copy() : device_copies_[index_of(place)].memory->data;
}

void buffer_storage::fetch(device* place, std::size_t begin, std::size_t end) {
  const std::lock_guard lock(copies_mutex_);
  const place_set wanted = bit_of(place);
  current_.for_each(begin, end, [&](std::size_t from, std::size_t to, place_set& current) {
    if (current == 0 || (current & wanted) != 0 || bytes_ == 0) {
      return;
    }
    const trace_span span("copy", "move a buffer");
    if ((current & host_bit) == 0) {
      const device_copy& holder = device_copies_[std::countr_zero(current) - 1];
      holder.place->copy(host_copy() + from, holder.memory->data + from, to - from);
      current |= host_bit;
    }
    if (place != nullptr) {
      const std::byte* contents = host_ != nullptr ? host_ : initial_;
      place->copy(device_copies_[index_of(place)].memory->data + from, contents + from, to - from);
      current |= wanted;
    }
  });
}

void buffer_storage::mark_written(device* place, std::size_t begin, std::size_t end) {
  const std::lock_guard lock(copies_mutex_);
  if (place == nullptr) {
    host_copy();
  }
  current_.merge(begin, end) = bit_of(place);
}

void buffer_storage::record_use(command& user, const requirement& use,
                                std::vector<command*>& conflicts) {
  const auto conflict_with = [&](const ref<command>& other) {
    if (other && other.get() != &user && !other->is_complete()) {
      conflicts.push_back(other.get());
    }
  };
  users_.for_each(use.begin, use.end, [&](std::size_t, std::size_t, users& earlier) {
    conflict_with(earlier.writer);
    if (use.writes) {
      std::ranges::for_each(earlier.readers, conflict_with);
      return;
    }
    auto& readers = earlier.readers;
    if (readers.size() == readers.capacity()) {
      std::erase_if(readers, [](const ref<command>& reader) { return reader->is_complete(); });
      readers.reserve(2 * readers.size());
    }
    readers.emplace_back(&user);
  });
  if (use.writes) {
    users& latest = users_.merge(use.begin, use.end);
    latest.writer = ref<command>(&user);
    latest.readers.clear();
  }
}

} // namespace kiln::core
