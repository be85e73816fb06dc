// Tells debuggers and profilers about loaded kernels.
#pragma once

#include "host/native/loaded_object.hpp"

namespace kiln::host {

/// While it lives, gdb and lldb know the object's symbols and lines. Under `perf record` it also
/// adds the kernel to /tmp/perf-PID.map.
class announcement {
public:
  announcement(const loaded_object& object, std::string_view elf, std::string_view name);
  ~announcement();
  announcement(const announcement&) = delete;
  announcement& operator=(const announcement&) = delete;

  /// The layout is that of gdb's `jit_code_entry`.
  struct entry {
    entry* next;
    entry* previous;
    const char* elf;
    std::uint64_t size;
  };

private:
  std::string elf_;
  entry entry_{};
};

} // namespace kiln::host
