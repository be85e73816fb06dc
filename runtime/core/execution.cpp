// The steps of a command's life that run without the scheduler's lock.
#include "core/execution.hpp"

#include "base/text.hpp"
#include "base/trace.hpp"
#include "core/buffer_storage.hpp"

#include <set>

namespace kiln::core {
namespace {

template <typename Step>
void reporting_to(command& subject, const Step& step) {
  try {
    step();
  } catch (...) {
    subject.report(std::current_exception());
  }
}

bool uses_a_mutex(const command& user) {
  return std::ranges::any_of(user.requirements,
                             [](const requirement& use) { return use.storage->mutex != nullptr; });
}

/// Runs `action` to its end with the program's mutexes locked. The program may change the host's
/// copy of such a buffer before, and expects to read it after.
template <typename Action>
void run_under_mutexes(command& user, Action action) {
  std::set<std::mutex*> mutexes;
  for (const requirement& use : user.requirements) {
    if (use.storage->mutex != nullptr) {
      mutexes.insert(use.storage->mutex);
    }
  }
  std::vector<std::unique_lock<std::mutex>> locks;
  locks.reserve(mutexes.size());
  for (std::mutex* mutex : mutexes) {
    locks.emplace_back(*mutex);
  }
  move_buffers(user);
  action();
  for (const requirement& use : user.requirements) {
    if (use.storage->mutex != nullptr) {
      use.storage->fetch(nullptr, use.begin, use.end);
      use.storage->mark_written(nullptr, use.begin, use.end);
    }
  }
}

void report_kernel_failure(command& done) {
  const kernel_launch& launch = done.launch;
  if (!launch.failure || launch.failure->site == 0) {
    return;
  }
  done.report(std::make_exception_ptr(
      sycl::exception(sycl::errc::kernel, launch.code->describe(*launch.failure))));
  // A kernel that stopped early may have left its counters at any value.
  queue& owner = *done.owner;
  const std::lock_guard lock(owner.scratch_mutex);
  if (owner.scratch == launch.scratch) {
    owner.scratch = nullptr;
  }
}

void trace(const command& done) {
  if (!is_tracing() || done.kind == action::none || done.target == nullptr) {
    return;
  }
  if (done.kind == action::host_task) {
    trace_event("host task", "host task", done.start_time, done.end_time);
  } else if (done.kind == action::copy || done.kind == action::fill) {
    const char* verb = done.kind == action::copy ? "copy" : "fill";
    trace_event(verb, concat(verb, ' ', done.bytes, " bytes"), done.start_time, done.end_time,
                done.target->info.name);
  } else {
    trace_event("kernel", done.launch.code ? done.launch.code->name : "OpenCL kernel",
                done.start_time, done.end_time, done.target->info.name);
  }
}

void run_epilogues(command& done) {
  for (const auto& epilogue : done.epilogues) {
    reporting_to(done, epilogue);
  }
}

} // namespace

void move_buffers(command& user) {
  for (const requirement& use : user.requirements) {
    if (use.needs_contents) {
      use.storage->fetch(use.place, use.begin, use.end);
    }
  }
  for (const requirement& use : user.requirements) {
    if (use.writes) {
      use.storage->mark_written(use.place, use.begin, use.end);
    }
  }
}

bool starts_quickly(const command& next) {
  return !uses_a_mutex(next) && next.owner->stream->starts_quickly(next);
}

void start_on_stream(command& next, bool previous_is_watched) {
  stream& target = *next.owner->stream;
  bool has_started = false;
  const auto start = [&] {
    has_started = true;
    target.start(next, previous_is_watched);
  };
  reporting_to(next, [&] {
    if (uses_a_mutex(next)) {
      run_under_mutexes(next, [&] {
        start();
        target.wait(next.ticket);
      });
    } else {
      move_buffers(next);
      start();
    }
  });
  // The stream must see every ticket, even that of a command whose data could not be moved.
  if (!has_started) {
    next.kind = action::none;
    reporting_to(next, start);
  }
}

void wait_on_stream(stream& running, command& awaited) {
  reporting_to(awaited, [&] { running.wait(awaited.ticket); });
}

void poll_stream(stream& running, command& asked) {
  reporting_to(asked, [&] { running.poll(asked.ticket); });
}

void retire_from_stream(command& done) {
  reporting_to(done, [&] {
    done.owner->stream->retire(done);
    trace(done);
    report_kernel_failure(done);
  });
  run_epilogues(done);
  done.release_resources();
}

std::vector<ref<counted>> run_host_task(command& task) {
  task.start_time = monotonic_nanoseconds();
  reporting_to(task, [&] { run_under_mutexes(task, [&] { reporting_to(task, task.work); }); });
  run_epilogues(task);
  task.end_time = monotonic_nanoseconds();
  trace(task);
  auto retained = std::move(task.retained);
  task.release_resources();
  return retained;
}

} // namespace kiln::core
