// A device's in-order sequence of operations.
#pragma once

#include "device/operation.hpp"

#include <sycl/detail/race_detector.hpp>

#include <atomic>

namespace kiln::runtime {

/// One run of an operation, as a stream sees it.
struct run_entry {
  std::uint64_t ticket = 0; ///< Its place on the stream, from 1.
  /// Someone is likely to wait for this one on its own, or for the one before it.
  bool is_watched = false;
  bool previous_is_watched = false;
  bool is_timed = false;
  bool needs_check = false; ///< The stream sets it, to be given the entry in `check_run`.
  // From `monotonic_nanoseconds`, if it is timed. The stream sets the last two.
  std::uint64_t submit_time = 0;
  std::uint64_t start_time = 0;
  std::uint64_t end_time = 0;
  /// Whether it need follow only the tickets in `after`. Only if the stream `can_overlap`.
  bool may_overlap = false;
  std::vector<std::uint64_t> after;
};

/// How long `stream::start` would keep its caller.
enum class start_cost : std::uint8_t {
  brief,          ///< Certainly so short that the submitting thread should call it itself.
  probably_brief, ///< Not worth waking a thread for, but too uncertain for the submitting one.
  long_lasting
};

/// Runs operations one after another, but for those that `may_overlap`. Calls come with the default
/// floating-point modes.
class stream {
public:
  virtual ~stream() = default;

  /// Called with the scheduler's lock and the caller's modes, so it must not block or use floats.
  virtual start_cost predict(const operation& next) const = 0;
  /// Whether this copy or fill can be a step of an `operation_sequence`. A launch always can.
  virtual bool runs_in_sequence(const operation& /*transfer*/) const { return true; }
  /// If so, it must still keep apart the sequences and the launches that have scratch memory.
  virtual bool can_overlap() const { return false; }
  virtual bool takes_native_operations() const { return false; }
  /// In a host task: lets the program give work to the driver's queue, and waits for that.
  virtual void run_natively(const std::function<void()>& enqueue) { enqueue(); }
  /// Starts each of `for_each_step`, and may run them to their end. One thread at a time calls
  /// this, with every ticket in order. `next` stays as it is until it is retired. Even if this
  /// throws, the ticket must come to be finished.
  virtual void start(const operation& next, run_entry& entry) = 0;
  /// Returns or throws once `finished() >= ticket`. Any thread, for any ticket that has started.
  virtual void wait(std::uint64_t ticket) = 0;
  /// Brings `finished()` up to date as far as `ticket`, without blocking.
  virtual void poll(std::uint64_t /*ticket*/) {}
  /// Called once for each timed entry that has finished, in order. The last chance to set its
  /// times.
  virtual void read_times(run_entry& /*done*/) {}
  /// Called once for each finished entry that `needs_check`, in order. Throws if it failed.
  virtual void check_run(const run_entry& /*done*/) {}

  /// Every operation up to this ticket is known to have finished, unless it is still in `start`.
  std::uint64_t finished() const {
    const std::uint64_t ticket = finished_.load(std::memory_order_acquire);
    KILN_NOTE_ORDER(acquire, &finished_);
    return ticket;
  }

protected:
  void finish_through(std::uint64_t ticket) {
    KILN_NOTE_ORDER(release, &finished_);
    std::uint64_t known = finished_.load(std::memory_order_relaxed);
    while (known < ticket &&
           !finished_.compare_exchange_weak(known, ticket, std::memory_order_acq_rel)) {
    }
  }

private:
  std::atomic<std::uint64_t> finished_ = 0;
};

} // namespace kiln::runtime
