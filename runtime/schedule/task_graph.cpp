// Decides when commands may run.
#include "schedule/task_graph.hpp"

#include "base/assert.hpp"

namespace kiln::runtime {
namespace {

bool share_a_stream(const command& a, const command& b) {
  return a.owner == b.owner && a.is_on_stream() && b.is_on_stream();
}

/// Every other dependency is complete by the time that a command is ordered.
void list_tickets_to_follow(command& ordered) {
  ordered.entry.may_overlap = true;
  for (const ref<command>& before : ordered.dependencies) {
    if (share_a_stream(*before, ordered)) {
      ordered.entry.after.push_back(before->entry.ticket);
    }
  }
}

} // namespace

void task_graph::submit(command& added) {
  KILN_ASSERT(added.owner && added.sequence == 0 && added.state == stage::waiting);
  added.retain();
  added.sequence = ++sequence_;
  added.kind = static_cast<command_kind>(added.action.payload.index());
  if (!added.action.requirements.empty()) {
    follow_buffers(added);
  }
  if (!added.owner->is_in_order) {
    follow_barriers(added);
  }
  for (const auto& before : added.dependencies) {
    add_edge(*before, added);
  }
  if (command* previous = added.owner->newest; added.owner->is_in_order && previous != nullptr) {
    add_edge(*previous, added);
    added.inherit_sinks(*previous);
  }
  link(added);
  if (added.blockers == 0) {
    release(added);
  }
}

void task_graph::follow_buffers(command& added) {
  for (const requirement& use : added.action.requirements) {
    use.buffer->record_use(added, use, conflicts_);
  }
  std::ranges::sort(conflicts_, {}, [](const ref<command>& before) { return before->sequence; });
  const auto repeats = std::ranges::unique(conflicts_);
  conflicts_.erase(repeats.begin(), repeats.end());
  for (ref<command>& before : conflicts_) {
    added.inherit_sinks(*before);
    if (!before->is_complete()) {
      added.dependencies.push_back(std::move(before));
    }
  }
  conflicts_.clear();
}

void task_graph::follow_barriers(command& added) {
  queue& owner = *added.owner;
  if (added.barrier == barrier_kind::after_all) {
    // An earlier barrier of this kind stands for all that came before it.
    for (command* before = owner.newest; before != nullptr;
         before = before->barrier == barrier_kind::after_all ? nullptr : before->older) {
      added.dependencies.emplace_back(before);
      added.inherit_sinks(*before);
    }
  } else if (owner.barrier != nullptr) {
    added.dependencies.emplace_back(owner.barrier);
    added.inherit_sinks(*owner.barrier);
  }
  if (added.barrier != barrier_kind::none) {
    owner.barrier = &added;
  }
}

void task_graph::add_edge(command& before, command& after) {
  if (before.is_complete()) {
    return;
  }
  KILN_ASSERT(before.sequence != 0 && before.sequence < after.sequence);
  const bool is_local = share_a_stream(before, after);
  if (is_local && before.state != stage::waiting) {
    return;
  }
  before.successors.push_back(&after);
  ++after.blockers;
  // The owner of a hold waits for its dependencies itself, which spares a thread.
  if (!is_local && !after.is_hold() && before.is_on_stream()) {
    before.is_awaited = true;
    if (before.state != stage::waiting) {
      listener_.awaited(before);
    }
  }
}

void task_graph::release(command& ready) {
  KILN_ASSERT(ready.state == stage::waiting && ready.blockers == 0);
  if (!ready.is_on_stream()) {
    ready.state = stage::started;
    listener_.released(ready);
    return;
  }
  // A list, not recursion: a chain of any length may be waiting behind `ready`.
  ready_.assign(1, &ready);
  for (std::size_t i = 0; i < ready_.size(); ++i) { // NOLINT(modernize-loop-convert): it grows.
    command& next = *ready_[i];
    next.state.store(stage::ordered, std::memory_order_relaxed);
    next.entry.ticket = ++next.owner->last_ticket;
    if (next.owner->overlaps) {
      list_tickets_to_follow(next);
    }
    next.owner->ordered.push(next);
    listener_.ordered(next);
    std::erase_if(next.successors, [&](command* after) {
      const bool is_met = share_a_stream(next, *after);
      if (is_met && --after->blockers == 0) {
        ready_.push_back(after);
      }
      return is_met;
    });
  }
}

void task_graph::complete(command& done) {
  KILN_ASSERT(done.state == stage::started && done.blockers == 0);
  KILN_ASSERT(done.action.requirements.empty() && done.action.retained.empty());
  unlink(done);
  for (command* after : done.successors) {
    KILN_ASSERT(after->blockers != 0);
    if (--after->blockers == 0) {
      release(*after);
    }
  }
  done.successors.clear();
  done.dependencies.clear();
  done.owner = nullptr;
  KILN_NOTE_ORDER(release, &done.state);
  done.state.store(stage::complete, std::memory_order_release);
  done.release();
}

void task_graph::drop_all(const std::function<bool(command&)>& is_dropped) {
  std::vector<ref<command>> dropped;
  for (queue* busy : busy_) {
    for (command* next = busy->oldest; next != nullptr; next = next->newer) {
      if (is_dropped(*next)) {
        dropped.emplace_back(next);
      }
      next->successors.clear();
      next->blockers = 0;
      next->state = stage::started;
    }
    busy->started = busy->ordered = {};
    busy->retired_ticket = busy->last_ticket;
  }
  for (const ref<command>& done : dropped) {
    complete(*done);
  }
}

void task_graph::link(command& added) {
  queue& owner = *added.owner;
  if (owner.oldest == nullptr) {
    owner.busy_index = busy_.size();
    busy_.push_back(&owner);
  }
  added.older = owner.newest;
  added.newer = nullptr;
  (owner.newest != nullptr ? owner.newest->newer : owner.oldest) = &added;
  owner.newest = &added;
}

void task_graph::unlink(command& done) {
  queue& owner = *done.owner;
  if (owner.barrier == &done) {
    owner.barrier = nullptr;
  }
  (done.older != nullptr ? done.older->newer : owner.oldest) = done.newer;
  (done.newer != nullptr ? done.newer->older : owner.newest) = done.older;
  if (owner.oldest == nullptr) {
    KILN_ASSERT(busy_[owner.busy_index] == &owner);
    busy_.back()->busy_index = owner.busy_index;
    busy_[owner.busy_index] = busy_.back();
    busy_.pop_back();
  }
}

} // namespace kiln::runtime
