// Brings Kiln's state whole into a forked child.
#include "base/lifecycle/fork.hpp"

#include "base/lifecycle/hook_list.hpp"

#include <array>
#include <pthread.h>

namespace kiln {
namespace {

struct fork_hook {
  std::function<void()> before;
  std::function<void(bool)> after;
};

constexpr std::size_t rank_count = static_cast<std::size_t>(fork_rank::leaf) + 1;

constinit std::atomic<std::uint32_t> generation = 0;
constinit std::array<hook_list<fork_hook>, rank_count> hooks;
/// Each `fork_delay` reads it, and a fork writes it.
constinit pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
/// The hooks whose `before` has run. The gate guards it.
constinit std::array<const hook_list<fork_hook>::node*, rank_count> prepared{};

/// A thread that forks under a delay is in a driver that is about to run its linker.
thread_local unsigned own_delays = 0;

void prepare() {
  if (own_delays != 0) {
    return;
  }
  pthread_rwlock_wrlock(&gate);
  for (std::size_t rank = 0; rank < rank_count; ++rank) {
    prepared[rank] = hooks[rank].newest();
    for (const auto* next = prepared[rank]; next != nullptr; next = next->older) {
      next->hook.before();
    }
  }
}

template <bool IsChild>
void resume() {
  if (own_delays != 0) {
    return;
  }
  generation += IsChild ? 1 : 0;
  for (std::size_t rank = rank_count; rank-- > 0;) {
    for (const auto* next = prepared[rank]; next != nullptr; next = next->older) {
      next->hook.after(IsChild);
    }
  }
  if (IsChild) {
    pthread_rwlock_init(&gate, nullptr); // It knows its writer by an id that has changed.
  } else {
    pthread_rwlock_unlock(&gate);
  }
}

[[gnu::constructor]] void watch_forks() { pthread_atfork(prepare, resume<false>, resume<true>); }

} // namespace

std::uint32_t fork_generation() { return generation.load(std::memory_order_relaxed); }

fork_delay::fork_delay() {
  if (own_delays++ == 0) {
    pthread_rwlock_rdlock(&gate);
  }
}

fork_delay::~fork_delay() {
  if (--own_delays == 0) {
    pthread_rwlock_unlock(&gate);
  }
}

fork_allowance::fork_allowance() {
  if (own_delays != 0) {
    pthread_rwlock_unlock(&gate);
  }
}

fork_allowance::~fork_allowance() {
  if (own_delays != 0) {
    pthread_rwlock_rdlock(&gate);
  }
}

void on_fork(fork_rank rank, std::function<void()> before, std::function<void(bool)> after) {
  hooks[static_cast<std::size_t>(rank)].add({std::move(before), std::move(after)});
}

} // namespace kiln
