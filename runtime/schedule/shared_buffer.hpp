// A buffer's storage, with the commands that use each part of it.
#pragma once

#include "memory/buffer_storage.hpp"

namespace kiln::runtime {

using sycl::detail::counted;
using sycl::detail::ref;

class command;
struct requirement;

class shared_buffer final : public buffer_storage {
public:
  shared_buffer(std::size_t bytes, std::size_t alignment, const void* initial, host_source source);

  /// Appends the commands that must precede `user`, complete or not, and records it for later ones.
  /// Needs the scheduler's lock.
  void record_use(command& user, const requirement& use, std::vector<ref<command>>& conflicts);

  /// Whether the last writer of any of the bytes, or null for none, passes the test. Needs the
  /// lock.
  template <typename Test>
  bool has_writer_that(Test passes, std::size_t begin, std::size_t end) {
    bool found = false;
    users_.for_each(begin, end,
                    [&](std::size_t, std::size_t, users& part) { found |= passes(part.writer); });
    return found;
  }

  /// Its buffer has been destroyed, and its contents were to be in the program's memory.
  std::atomic<bool> is_given_back = false;

private:
  struct users {
    ref<command> writer;
    std::vector<ref<command>> readers; ///< Since the writer.
  };

  interval_map<users> users_;
};

} // namespace kiln::runtime
