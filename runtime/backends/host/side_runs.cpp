// Hands the operations that are ready to threads, and finds how far the stream has finished.
#include "host/side_runs.hpp"

#include "base/lifecycle/processors.hpp"
#include "base/lifecycle/threads.hpp"

#include <algorithm>

namespace kiln::host {
namespace {

/// Bounds the search for one that is ready, which each that ends makes.
constexpr std::size_t most_runs = 256;

constexpr auto any_ticket = [](std::uint64_t) { return true; };

} // namespace

bool side_runs::is_held_up(const runtime::run_entry& entry) const {
  return std::ranges::any_of(entry.after, [&](std::uint64_t each) { return runs_.contains(each); });
}

bool side_runs::holds_up(const runtime::run_entry& entry) {
  const lock held(mutex_);
  return is_held_up(entry);
}

template <typename Predicate>
side_runs::run* side_runs::find_ready(Predicate is_wanted) {
  if (running_ < processor_count()) {
    for (auto& [ticket, each] : runs_) {
      if (each.work && is_wanted(ticket) && !is_held_up(*each.entry)) {
        return &each;
      }
    }
  }
  return nullptr;
}

template <typename Predicate>
void side_runs::work_through(lock& held, Predicate is_wanted) {
  while (std::ranges::any_of(runs_, [&](const auto& each) { return is_wanted(each.first); })) {
    if (run* ready = find_ready(is_wanted)) {
      execute(held, *ready);
    } else {
      summon();
      ended_.wait(held);
    }
  }
  summon();
}

void side_runs::execute(lock& held, run& taken) {
  const std::uint64_t ticket = taken.entry->ticket;
  const std::function<void()> work = std::exchange(taken.work, {});
  std::exception_ptr error;
  ++running_;
  summon();
  held.unlock();
  try {
    work();
  } catch (...) {
    error = std::current_exception();
  }
  held.lock();
  --running_;
  if (error) {
    errors_.emplace(ticket, error);
  }
  runs_.erase(ticket);
  publish();
  ended_.notify_all();
}

void side_runs::summon() {
  if (is_summoned_ || find_ready(any_ticket) == nullptr) {
    return;
  }
  run_in_background([self = shared_from_this()] {
    lock held(self->mutex_);
    self->is_summoned_ = false;
    while (run* ready = self->find_ready(any_ticket)) {
      self->execute(held, *ready);
    }
    held.unlock();
    KILN_NOTE_ORDER(release, self.get());
  });
  is_summoned_ = true;
}

void side_runs::publish() {
  std::uint64_t finished = runs_.empty() ? last_ticket_ : runs_.begin()->first - 1;
  if (!errors_.empty()) {
    finished = std::min(finished, errors_.begin()->first - 1);
  }
  finish_through_(finished);
  KILN_NOTE_ORDER(release, this);
  is_empty_.store(runs_.empty() && errors_.empty(), std::memory_order_release);
}

void side_runs::throw_errors(std::uint64_t ticket) {
  if (const auto end = errors_.upper_bound(ticket); end != errors_.begin()) {
    const std::exception_ptr first = errors_.begin()->second;
    errors_.erase(errors_.begin(), end);
    publish();
    std::rethrow_exception(first);
  }
}

void side_runs::add(const runtime::run_entry& entry, std::function<void()> work) {
  lock held(mutex_);
  ended_.wait(held, [&] { return runs_.size() < most_runs; });
  last_ticket_ = entry.ticket;
  runs_.emplace(entry.ticket, run{&entry, std::move(work)});
  is_empty_.store(false, std::memory_order_relaxed);
  summon();
}

void side_runs::follow(const runtime::run_entry& entry) {
  lock held(mutex_);
  work_through(held, [&](std::uint64_t ticket) {
    return !entry.may_overlap || std::ranges::find(entry.after, ticket) != entry.after.end();
  });
  last_ticket_ = entry.ticket;
  publish();
}

void side_runs::wait(std::uint64_t ticket) {
  lock held(mutex_);
  work_through(held, [&](std::uint64_t each) { return each <= ticket; });
  throw_errors(ticket);
}

void side_runs::poll(std::uint64_t ticket) {
  const lock held(mutex_);
  throw_errors(ticket);
}

} // namespace kiln::host
