// What distinguishes one compiled form of a kernel from another, and the job that makes it.
#pragma once

#include "base/format/record.hpp"
#include "base/format/serial.hpp"
#include "program/unit.hpp"

namespace kiln::program {

/// Whether KILN_ADAPT leaves automatic specialisation on.
bool is_adapting();

/// The room that a launch's copy of the closure needs. Under KILN_CHECK=bounds that is more than
/// the closure's own size, and `launch_hints` fills in the rest.
std::size_t launch_closure_size(const format::record& kernel);

/// What a `pointer_fact` says of an address. Only a GPU needs alignment, for its 16-byte loads.
inline std::uint8_t useful_alignment(const void* address, const target& device) {
  return !device.is_cpu && reinterpret_cast<std::uintptr_t>(address) % 16 == 0 ? 16 : 1;
}

/// The bytes that tell a kernel's variants apart within this process. It is written anew for every
/// launch, so adding a value is only a store.
class variant_key {
public:
  template <typename... Values>
  void add(const Values&... values) {
    static_assert((std::has_unique_object_representations_v<Values> && ...));
    char* place = extend((sizeof values + ...));
    ((std::memcpy(place, &values, sizeof values), place += sizeof values), ...);
  }
  void add_bytes(std::string_view added) { added.copy(extend(added.size()), added.size()); }
  void clear() { size_ = 0; }

  std::string_view bytes() const { return {room_.data(), size_}; }

private:
  char* extend(std::size_t count) {
    size_ += count;
    if (size_ > room_.size()) {
      room_.resize(2 * size_);
    }
    return room_.data() + size_ - count;
  }

  std::string room_;
  std::size_t size_ = 0;
};

/// What the runtime may fold into a kernel without having been asked: the group size, the layout
/// of local memory and facts about pointers. Ignoring them costs only speed.
class launch_hints {
public:
  /// Looks up the request's pointers. Under KILN_CHECK=bounds it also writes their allocations'
  /// bounds after the closure.
  launch_hints(const format::record& kernel, const code_request& request, const target& device);

  void write_key(const format::record& kernel, const code_request& request, variant_key& key) const;
  std::span<const pointer_fact> pointers() const { return {pointers_.data(), pointer_count_}; }

private:
  static constexpr std::size_t max_pointers = 32;

  std::array<pointer_fact, max_pointers> pointers_;
  std::size_t pointer_count_ = 0;
};

/// Writes everything else that tells two launches of one kernel apart. Allocates nothing once
/// `key` has grown.
void write_required_key(const unit& kernel, const code_request& request, variant_key& key);

/// `hints` is null for a kernel that is to work without them.
job make_job(const unit& code, const code_request& request, const builder& device,
             const launch_hints* hints);

/// The part of a job that depends only on the kernel's record and the device.
job start_job(const format::record& kernel, const target& device);

} // namespace kiln::program
