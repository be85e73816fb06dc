// Makes and recycles commands.
#include "core/command.hpp"

#include "core/buffer_storage.hpp"
#include "core/spin_lock.hpp"

#include <cstring>

namespace kiln::core {
namespace {

/// More than any stream may have in flight.
constexpr std::size_t most_spare_commands = 4096;

struct spare_list {
  spin_lock mutex;
  command* first = nullptr;
  std::size_t count = 0;
};

// Constant-initialised and trivially destroyed, so it is usable throughout start-up and exit.
constinit spare_list spares;

} // namespace

void closure_copy::assign(const void* source, std::size_t size, std::size_t room,
                          std::size_t alignment) {
  // OpenCL passes whole closures in multiples of 8 bytes.
  const std::size_t padded = (room + 7) / 8 * 8;
  if (storage_.size() < padded + alignment) {
    storage_.resize(padded + alignment);
  }
  void* start = storage_.data();
  std::size_t space = storage_.size();
  data_ = static_cast<std::byte*>(std::align(alignment, padded, start, space));
  size_ = size;
  std::memcpy(data_, source, size);
}

command::command() = default;
command::~command() = default;

ref<command> command::make() {
  std::unique_lock lock(spares.mutex);
  command* spare = spares.first;
  if (spare == nullptr) {
    lock.unlock();
    return ref<command>(new command);
  }
  spares.first = std::exchange(spare->next_on_stream, nullptr);
  --spares.count;
  return ref<command>(spare);
}

bool command::points_into(std::span<const std::byte> memory) const {
  const auto is_inside = [&](const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) -
               reinterpret_cast<std::uintptr_t>(memory.data()) <
           memory.size();
  };
  if (kind != action::kernel) {
    return (kind == action::copy && is_inside(source.start)) ||
           ((kind == action::copy || kind == action::fill) && is_inside(destination.start));
  }
  for (std::size_t at = 0; at + sizeof(void*) <= launch.closure.size(); at += sizeof(void*)) {
    const void* word = nullptr;
    std::memcpy(&word, launch.closure.data() + at, sizeof word);
    if (is_inside(word)) {
      return true;
    }
  }
  return false;
}

void command::report(std::exception_ptr error) {
  if (sinks.empty()) {
    print_error("asynchronous error", error);
  } else {
    sinks.front()->add(std::move(error));
  }
}

void command::release_resources() {
  launch.constants.clear();
  launch.codelets.reset();
  launch.code.reset();
  launch.failure.reset();
  launch.scratch.reset();
  work = nullptr;
  native = nullptr;
  requirements.clear();
  retained.clear();
  epilogues.clear();
}

void command::destroy() noexcept {
  release_resources();
  kind = action::none;
  launch.unit = nullptr;
  owner = nullptr;
  dependencies.clear();
  state.store(stage::waiting, std::memory_order_relaxed);
  is_awaited = is_profiled = is_timed = false;
  ticket = submit_time = start_time = end_time = 0;
  target = nullptr;
  sinks.clear();
  native_events = nullptr;

  std::unique_lock lock(spares.mutex);
  if (spares.count == most_spare_commands) {
    lock.unlock();
    delete this;
    return;
  }
  next_on_stream = std::exchange(spares.first, this);
  ++spares.count;
}

} // namespace kiln::core
