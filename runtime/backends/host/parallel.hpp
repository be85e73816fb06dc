// Shares a range of independent units among TBB's threads.
#pragma once

#include <cstdint>

namespace kiln::host {

/// How many threads the process's CPU affinity allows.
unsigned thread_count();

/// Refers to a function of `(begin, end)`, without owning it.
class unit_function {
public:
  template <typename Function>
  unit_function(const Function& function)
      : function_(&function), call_([](const void* self, std::uint64_t begin, std::uint64_t end) {
          (*static_cast<const Function*>(self))(begin, end);
        }) {}

  void operator()(std::uint64_t begin, std::uint64_t end) const { call_(function_, begin, end); }

private:
  const void* function_;
  void (*call_)(const void*, std::uint64_t, std::uint64_t);
};

/// Calls `work` over [0, count), and returns the nanoseconds that all threads together spent in it.
/// `expected_cost` estimates that, and may be infinite.
///
/// Each thread starts on the same share at every call, so data stays in its cache and on its memory
/// node. One that runs out takes pieces of the others' shares.
float run_in_parallel(std::uint64_t count, float expected_cost, unit_function work);

} // namespace kiln::host
