// Moves a buffer's contents between memories.
#include "memory/buffer_storage.hpp"

#include "base/error.hpp"
#include "base/trace.hpp"
#include "memory/transfer.hpp"

#include <bit>
#include <cstring>

namespace kiln::runtime {
namespace {

constexpr std::uint64_t host_bit = 1;

} // namespace

// An empty buffer is tracked as one byte, so that no range is empty.
buffer_storage::buffer_storage(std::size_t bytes, std::size_t alignment, const void* initial,
                               host_source source)
    : bytes_(bytes), alignment_(alignment), initial_(static_cast<const std::byte*>(initial)),
      host_source_(std::move(source)),
      current_(std::max<std::size_t>(bytes, 1), initial != nullptr ? host_bit : 0) {}

std::byte* buffer_storage::host_copy() {
  if (host_ == nullptr) {
    host_ = static_cast<std::byte*>(host_source_());
    if (initial_ != nullptr && initial_ != host_) {
      std::memcpy(host_, initial_, bytes_);
    }
  }
  return host_;
}

std::size_t buffer_storage::index_of(device* owner) {
  const auto found = std::ranges::find(device_copies_, owner, &device_copy::owner);
  if (found != device_copies_.end()) {
    return found - device_copies_.begin();
  }
  if (device_copies_.size() == 63) {
    fail(errc::runtime, "a buffer cannot be used on more than 63 devices");
  }
  device_copies_.push_back(
      {owner, allocate_or_throw(*owner, memory_kind::device, bytes_ + allocation_gap, alignment_)});
  return device_copies_.size() - 1;
}

buffer_storage::device_set buffer_storage::bit_of(device* owner) {
  return owner == nullptr ? host_bit : device_set{2} << index_of(owner);
}

std::byte* buffer_storage::address(device* owner) {
  const std::lock_guard lock(copies_mutex_);
  return owner == nullptr ? host_copy() : device_copies_[index_of(owner)].memory->data;
}

void buffer_storage::fetch(device* owner, std::size_t begin, std::size_t end) {
  const std::lock_guard lock(copies_mutex_);
  const device_set wanted = bit_of(owner);
  current_.for_each(begin, end, [&](std::size_t from, std::size_t to, device_set& current) {
    if (current == 0 || (current & wanted) != 0 || bytes_ == 0) {
      return;
    }
    const trace_span span("copy", "move a buffer");
    if ((current & host_bit) == 0) {
      const device_copy& source = device_copies_[std::countr_zero(current) - 1];
      if (owner != nullptr && owner->can_copy_with(*source.owner)) {
        owner->copy(device_copies_[index_of(owner)].memory->data + from, source.memory->data + from,
                    to - from);
        current |= wanted;
        return;
      }
      copy_to_host(*source.owner, host_copy() + from, source.memory->data + from, to - from);
      current |= host_bit;
    }
    if (owner != nullptr) {
      const std::byte* contents = host_ != nullptr ? host_ : initial_;
      copy_to_device(*owner, device_copies_[index_of(owner)].memory->data + from, contents + from,
                     to - from);
      current |= wanted;
    }
  });
}

void buffer_storage::mark_written(device* owner, std::size_t begin, std::size_t end) {
  const std::lock_guard lock(copies_mutex_);
  if (owner == nullptr) {
    host_copy();
  }
  current_.merge(begin, end) = bit_of(owner);
}

} // namespace kiln::runtime
