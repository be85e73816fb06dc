// The steps of a command's life that run without the scheduler's lock.
//
// Only `move_buffers` throws. The others report to the command's queue, and the command goes on to
// completion, so that nothing waits for ever on one that failed.
#pragma once

#include "schedule/queue.hpp"

namespace kiln::runtime {

/// Brings each buffer that the command requires to the memory where it is used.
void move_buffers(command& user);

/// The one step that runs with the lock.
start_cost predict_start(const command& next);
void start_on_stream(command& next);
void wait_on_stream(stream& running, command& awaited);
void poll_stream(stream& running, command& asked);
/// Reports a kernel's failure, runs the epilogues and releases the action.
void retire_from_stream(command& done);

/// Returns what the command retained, for the caller to release.
std::vector<ref<counted>> run_host_task(command& task);
/// The command whose host task this thread is in.
command& running_host_task();

/// For a command whose function takes a native handle, and so may give shared memory to the driver.
void lend_shared_memory_to(command& running);

} // namespace kiln::runtime
