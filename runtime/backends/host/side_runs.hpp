// Operations that run beside their stream, so that those after them need not wait.
#pragma once

#include "base/lifecycle/fork.hpp"
#include "device/stream.hpp"

#include <condition_variable>
#include <map>
#include <mutex>

namespace kiln::host {

/// Each runs once those that it must follow have, on a background thread or on one that waits for
/// it. At most one runs for each processor. The stream's starter calls `add` and `follow`.
class side_runs : public std::enable_shared_from_this<side_runs> {
public:
  /// `finish_through` is told each ticket up to which all has run. It is not called once none is
  /// left here, so it may refer to the stream.
  explicit side_runs(std::function<void(std::uint64_t)> finish_through)
      : finish_through_(std::move(finish_through)) {}
  side_runs(const side_runs&) = delete;
  side_runs& operator=(const side_runs&) = delete;
  /// Shows ThreadSanitizer that the other threads have left.
  ~side_runs() { KILN_NOTE_ORDER(acquire, this); }

  bool is_empty() const {
    const bool answer = is_empty_.load(std::memory_order_acquire);
    KILN_NOTE_ORDER(acquire, this);
    return answer;
  }
  /// Whether something here must run before `entry`.
  bool holds_up(const runtime::run_entry& entry);

  /// `entry` stays as it is until it is finished.
  void add(const runtime::run_entry& entry, std::function<void()> work);
  /// Returns when the caller can run `entry` itself, and counts it as finished.
  void follow(const runtime::run_entry& entry);
  /// Waits for all up to `ticket`, and throws what one of them did.
  void wait(std::uint64_t ticket);
  /// Throws what one that has ended did. Until then it does not count as finished.
  void poll(std::uint64_t ticket);

  const std::uint32_t generation = fork_generation(); ///< Of its threads.

private:
  struct run {
    const runtime::run_entry* entry;
    std::function<void()> work; ///< Until a thread takes it.
  };
  using lock = std::unique_lock<std::mutex>;

  bool is_held_up(const runtime::run_entry& entry) const;
  template <typename Predicate>
  run* find_ready(Predicate is_wanted);
  template <typename Predicate>
  void work_through(lock& held, Predicate is_wanted);
  void execute(lock& held, run& taken);
  void summon();
  void publish();
  void throw_errors(std::uint64_t ticket);

  const std::function<void(std::uint64_t)> finish_through_;
  std::atomic<bool> is_empty_ = true;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::map<std::uint64_t, run> runs_; ///< By ticket, until they end.
  std::map<std::uint64_t, std::exception_ptr> errors_;
  std::uint64_t last_ticket_ = 0;
  unsigned running_ = 0;
  bool is_summoned_ = false;
};

} // namespace kiln::host
