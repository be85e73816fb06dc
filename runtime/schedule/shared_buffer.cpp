// Finds the commands that conflict over a buffer.
#include "schedule/shared_buffer.hpp"

#include "schedule/command.hpp"

namespace kiln::runtime {

// An empty buffer still orders the commands that use it, so it is tracked as one byte.
shared_buffer::shared_buffer(std::size_t bytes, std::size_t alignment, const void* initial,
                             host_source source)
    : buffer_storage(bytes, alignment, initial, std::move(source)),
      users_(std::max<std::size_t>(bytes, 1), {}) {}

void shared_buffer::record_use(command& user, const requirement& use,
                               std::vector<ref<command>>& conflicts) {
  const auto conflict_with = [&](const ref<command>& other) {
    if (other && other.get() != &user) {
      conflicts.push_back(other);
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

} // namespace kiln::runtime
