// The steps of a command's life that run without the scheduler's lock.
#include "schedule/execution.hpp"

#include "base/float_environment.hpp"
#include "base/overloaded.hpp"
#include "base/text.hpp"
#include "base/trace.hpp"
#include "launch/prepare.hpp"
#include "schedule/scheduler_lock.hpp"

#include <set>

namespace kiln::runtime {
namespace {

thread_local command* running_task = nullptr;

template <typename Step>
void reporting_to(command& subject, const Step& step) {
  KILN_ASSERT(!scheduler_lock::is_held_by_this_thread());
  try {
    step();
  } catch (...) {
    subject.report(std::current_exception());
  }
}

bool uses_a_mutex(const command& user) {
  return std::ranges::any_of(user.action.requirements,
                             [](const requirement& use) { return use.buffer->mutex != nullptr; });
}

/// Runs `work` to its end with the program's mutexes locked. The program may change the host's
/// copy of such a buffer before, and expects to read it after.
template <typename Work>
void run_under_mutexes(command& user, Work work) {
  std::set<std::mutex*> mutexes;
  for (const requirement& use : user.action.requirements) {
    if (use.buffer->mutex != nullptr) {
      mutexes.insert(use.buffer->mutex);
    }
  }
  std::vector<std::unique_lock<std::mutex>> locks;
  locks.reserve(mutexes.size());
  for (std::mutex* mutex : mutexes) {
    locks.emplace_back(*mutex);
  }
  move_buffers(user);
  work();
  for (const requirement& use : user.action.requirements) {
    if (use.buffer->mutex != nullptr) {
      use.buffer->fetch(nullptr, use.begin, use.end);
      use.buffer->mark_written(nullptr, use.begin, use.end);
    }
  }
}

void trace(const command& done) {
  if (!is_tracing() || done.event.device == nullptr) {
    return;
  }
  const auto add = [&](std::string_view category, std::string_view name, std::string_view track) {
    trace_event(category, name, done.entry.start_time, done.entry.end_time, track);
  };
  if (!done.is_on_stream()) {
    add("host task", "host task", {});
    return;
  }
  const std::string& track = done.event.device->info.name;
  std::visit(
      overloaded{[](std::monostate) {},
                 [&](const native_operation&) { add("native", "native command", track); },
                 [&](const prepared_launch& launch) { add("kernel", launch.code->name, track); },
                 [&](const copy_operation& copy) {
                   add("copy", concat("copy ", copy.bytes, " bytes"), track);
                 },
                 [&](const fill_operation& fill) {
                   add("fill", concat("fill ", fill.bytes, " bytes"), track);
                 },
                 [&](const ref<operation_sequence>& sequence) {
                   add("graph", concat("graph of ", sequence->steps.size(), " steps"), track);
                 }},
      std::get<operation>(done.action.payload));
}

[[gnu::noinline]] void finish_runs(command& done, const operation_sequence& sequence) {
  for (const sequence_step& step : sequence.steps) {
    for (const fused_failure& member : step.fused_failures) {
      reporting_to(done, [&] { report_failure(*member.kernel, *member.record); });
    }
    if (const auto* launch = std::get_if<prepared_launch>(&step.work)) {
      reporting_to(done, [&] { finish_run(*launch); });
    }
  }
}

void run_epilogues(command& done) {
  for (const auto& epilogue : done.action.epilogues) {
    reporting_to(done, epilogue);
  }
}

} // namespace

void move_buffers(command& user) {
  for (const requirement& use : user.action.requirements) {
    if (use.needs_contents) {
      use.buffer->fetch(use.device, use.begin, use.end);
    }
  }
  for (const requirement& use : user.action.requirements) {
    if (use.writes) {
      use.buffer->mark_written(use.device, use.begin, use.end);
    }
  }
}

start_cost predict_start(const command& next) {
  return uses_a_mutex(next) ? start_cost::long_lasting
                            : next.owner->stream->predict(std::get<operation>(next.action.payload));
}

void start_on_stream(command& next) {
  const default_float_environment modes;
  stream& operations = *next.owner->stream;
  const operation& work = std::get<operation>(next.action.payload);
  bool has_started = false;
  const auto start = [&] {
    has_started = true;
    operations.start(work, next.entry);
  };
  reporting_to(next, [&] {
    if (uses_a_mutex(next)) {
      run_under_mutexes(next, [&] {
        start();
        operations.wait(next.entry.ticket);
      });
    } else {
      move_buffers(next);
      start();
    }
  });
  // The stream must see every ticket, even that of a command whose data could not be moved.
  if (!has_started) {
    static const auto* const nothing = new operation; // The stream may keep it for a while.
    reporting_to(next, [&] { operations.start(*nothing, next.entry); });
  }
}

void wait_on_stream(stream& running, command& awaited) {
  const default_float_environment modes;
  reporting_to(awaited, [&] { running.wait(awaited.entry.ticket); });
}

void poll_stream(stream& running, command& asked) {
  const default_float_environment modes;
  reporting_to(asked, [&] { running.poll(asked.entry.ticket); });
}

void retire_from_stream(command& done) {
  if (done.entry.needs_check) {
    reporting_to(done, [&] { done.owner->stream->check_run(done.entry); });
  }
  if (done.entry.is_timed) {
    reporting_to(done, [&] {
      const default_float_environment modes;
      done.owner->stream->read_times(done.entry);
      trace(done);
    });
  }
  if (const prepared_launch* launch = done.action.launch()) {
    reporting_to(done, [&] { finish_run(*launch); });
  } else if (const auto* sequence =
                 std::get_if<ref<operation_sequence>>(&std::get<operation>(done.action.payload))) {
    finish_runs(done, **sequence);
  }
  run_epilogues(done);
  done.release_action();
}

std::vector<ref<counted>> run_host_task(command& task) {
  const auto& work = std::get<host_task>(task.action.payload).run;
  running_task = &task;
  task.entry.start_time = monotonic_nanoseconds();
  reporting_to(task, [&] {
    // A task that changes the modes must not change those of the next one on this thread.
    const default_float_environment modes;
    run_under_mutexes(task, [&] { reporting_to(task, work); });
  });
  run_epilogues(task);
  task.entry.end_time = monotonic_nanoseconds();
  trace(task);
  auto retained = std::exchange(task.action.retained, {});
  task.release_action();
  return retained;
}

void lend_shared_memory_to(command& running) {
  // A stream has made the loan for an operation.
  if (running.kind == command_kind::host_task) {
    auto loan = running.event.device->lend_shared_memory();
    static constinit std::mutex mutex; // The task may have threads of its own.
    const std::lock_guard lock(mutex);
    running.action.epilogues.emplace_back([loan = std::move(loan)] {});
  }
}

command& running_host_task() { return *running_task; }

} // namespace kiln::runtime
