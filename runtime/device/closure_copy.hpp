// The bytes of a kernel's arguments.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

namespace kiln::runtime {

/// A copy of a kernel's closure, at the alignment that its type needs. It keeps its memory from one
/// `make_room` to the next, and a move leaves the bytes where they are.
class closure_copy {
public:
  closure_copy() = default;
  closure_copy(const closure_copy& other) {
    std::copy_n(other.data(), other.size_, make_room(other.size_, other.alignment_));
  }
  closure_copy(closure_copy&&) noexcept = default;
  closure_copy& operator=(closure_copy&&) noexcept = default;
  closure_copy& operator=(const closure_copy& other) { return *this = closure_copy(other); }

  /// Returns where the caller is to write them.
  std::byte* make_room(std::size_t room, std::size_t alignment) {
    // A device may take the whole closure in multiples of 8 bytes.
    const std::size_t padded = (room + 7) / 8 * 8;
    if (storage_.size() < padded + alignment) {
      storage_.resize(padded + alignment);
    }
    offset_ = -reinterpret_cast<std::uintptr_t>(storage_.data()) & (alignment - 1);
    size_ = room;
    alignment_ = alignment;
    return data();
  }

  std::byte* data() { return storage_.data() + offset_; }
  const std::byte* data() const { return storage_.data() + offset_; }
  std::size_t size() const { return size_; }

private:
  std::vector<std::byte> storage_;
  std::size_t offset_ = 0;
  std::size_t size_ = 0;
  std::size_t alignment_ = 1;
};

} // namespace kiln::runtime
