// Holds each text to a budget of time and memory, by ending the process if it must.
//
// Clang cannot be stopped from within, and has many loops that no count of its input foresees.
#pragma once

#include "base/files.hpp"
#include "jobs/source_job.hpp"

namespace kiln::rtc::budget {

/// What KILN_CODELET_BUDGET multiplies the budget by.
double factor();

/// Ends a message about a limit that `factor` raises.
inline constexpr const char* remedy = "; KILN_CODELET_BUDGET=N multiplies that limit by N";

/// Call once, on the thread that compiles. The process then ends as soon as `client` has gone.
void start(const descriptor& client);

/// Starts the clock for one text.
void open(const program::source_job& job);

/// More to read earns more time. `bytes` is the size of all that Clang has opened for this text.
void note_files(std::uint64_t bytes);

/// Stops the clock and sends the client its answer.
void close(const program::source_result& result);

/// Answers that the text fails because of `why`, and ends the process. For any thread.
[[noreturn]] void refuse(std::string_view why);

} // namespace kiln::rtc::budget
