// Implements gdb's JIT interface and perf's map file.
#include "host/native/tools.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <elf.h>
#include <fcntl.h>
#include <mutex>
#include <unistd.h>

// A debugger finds these two by name in each library. They stay hidden, because libLLVM exports a
// pair of its own and guards it with another lock.
extern "C" {
struct jit_descriptor {
  enum action : std::uint32_t { none, added, removed };
  std::uint32_t version;
  action last_action;
  kiln::host::announcement::entry* changed;
  kiln::host::announcement::entry* first;
};
[[gnu::used]] jit_descriptor __jit_debug_descriptor{1, jit_descriptor::none, nullptr, nullptr};
[[gnu::used, gnu::noinline]] void __jit_debug_register_code() { asm volatile("" ::: "memory"); }
}

namespace kiln::host {
namespace {

std::mutex descriptor_mutex;

void notify(jit_descriptor::action action, announcement::entry& changed) {
  __jit_debug_descriptor.last_action = action;
  __jit_debug_descriptor.changed = &changed;
  __jit_debug_register_code();
}

/// A debugger relocates the object itself, from the addresses in its section headers.
std::string with_addresses(std::string_view original, std::span<std::byte* const> sections) {
  std::string elf(original);
  Elf64_Ehdr file;
  std::memcpy(&file, elf.data(), sizeof file);
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const auto address = reinterpret_cast<Elf64_Addr>(sections[i]);
    std::memcpy(&elf[file.e_shoff + i * sizeof(Elf64_Shdr) + offsetof(Elf64_Shdr, sh_addr)],
                &address, sizeof address);
  }
  return elf;
}

void add_to_perf_map(std::span<const std::byte> code, std::string name) {
  // perf sets this for the program that it starts.
  if (std::getenv("PERF_BUILDID_DIR") == nullptr) {
    return;
  }
  const int file = open(concat("/tmp/perf-", getpid(), ".map").c_str(),
                        O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file >= 0) {
    std::ranges::replace(name, '\n', ' ');
    dprintf(file, "%zx %zx %s\n", reinterpret_cast<std::size_t>(code.data()), code.size(),
            name.c_str());
    close(file);
  }
}

} // namespace

announcement::announcement(const loaded_object& object, std::string_view elf, std::string_view name)
    : elf_(with_addresses(elf, object.sections())) {
  const std::lock_guard lock(descriptor_mutex);
  add_to_perf_map(object.code(), std::string(name));
  entry_ = {__jit_debug_descriptor.first, nullptr, elf_.data(), elf_.size()};
  if (entry_.next != nullptr) {
    entry_.next->previous = &entry_;
  }
  __jit_debug_descriptor.first = &entry_;
  notify(jit_descriptor::added, entry_);
}

announcement::~announcement() {
  const std::lock_guard lock(descriptor_mutex);
  (entry_.previous != nullptr ? entry_.previous->next : __jit_debug_descriptor.first) = entry_.next;
  if (entry_.next != nullptr) {
    entry_.next->previous = entry_.previous;
  }
  notify(jit_descriptor::removed, entry_);
}

} // namespace kiln::host
