// The timeline that KILN_TRACE asks for, in the JSON format that Perfetto opens.
#pragma once

#include "base/stopwatch.hpp"

#include <string>
#include <string_view>

namespace kiln {

bool is_tracing();

/// Records something that has happened, with times from `monotonic_nanoseconds`. It is shown on
/// the row named `track`, or on the calling thread's if that is empty. Thread-safe, and written at
/// once, so a trace survives a crash.
void trace_event(std::string_view category, std::string_view name, std::uint64_t start,
                 std::uint64_t end, std::string_view track = {});

/// Records its own lifetime. The texts must outlive it.
class trace_span {
public:
  trace_span(std::string_view category, std::string_view name)
      : category_(category), name_(name), start_(is_tracing() ? monotonic_nanoseconds() : 0) {}
  trace_span(const trace_span&) = delete;
  trace_span& operator=(const trace_span&) = delete;
  ~trace_span() {
    if (start_ != 0) {
      trace_event(category_, name_, start_, monotonic_nanoseconds());
    }
  }

private:
  std::string_view category_;
  std::string_view name_;
  std::uint64_t start_;
};

} // namespace kiln
