// The invariants of a queue, and the end of its life.
#include "schedule/queue.hpp"

#include "schedule/scheduler_lock.hpp"

namespace kiln::runtime {

// Only the ends of each list are checked, so that a long backlog stays cheap.
void queue::check_invariants() const {
  KILN_ASSERT((oldest == nullptr) == (newest == nullptr));
  KILN_ASSERT(oldest != nullptr || retired_ticket == last_ticket);

  const command* const first_ordered = ordered.front();
  const std::uint64_t last_taken =
      first_ordered != nullptr ? first_ordered->entry.ticket - 1 : last_ticket;
  if (first_ordered != nullptr) {
    KILN_ASSERT(first_ordered->state == stage::ordered && first_ordered->blockers == 0);
    KILN_ASSERT(ordered.back()->entry.ticket == last_ticket);
    // An ordered command always has a thread on its way.
    KILN_ASSERT(roles.has_starter || roles.is_starter_summoned || roles.is_starter_scheduled);
  }
  if (const command* first_started = started.front()) {
    KILN_ASSERT(first_started->state == stage::started && first_started->owner.get() == this);
    KILN_ASSERT(roles.has_retirer || first_started->entry.ticket == retired_ticket + 1);
    KILN_ASSERT(last_taken - started.back()->entry.ticket <= (roles.has_starter ? 1 : 0));
  } else {
    KILN_ASSERT(roles.has_retirer || last_taken - retired_ticket <= (roles.has_starter ? 1 : 0));
  }
}

// The stream's destructor calls its driver.
void queue::destroy() noexcept {
  KILN_ASSERT(oldest == nullptr);
  if (errors) {
    errors->close();
  }
  scheduler_lock::run_unlocked([this] { delete this; });
}

} // namespace kiln::runtime
