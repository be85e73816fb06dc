// Lets ordinary code answer the faults that threads take on protected pages.
#pragma once

#include <cstddef>

namespace kiln::runtime {

/// It may lock and call drivers. It runs on the faulting thread, or on another while that sleeps.
/// Returns true if the access should be tried again, and false if the page is not the resolver's.
using fault_resolver = bool (*)(std::byte* address);

/// From now on, faults in this range go to `resolver`, which must be the same at every call. All
/// other faults reach the handler that the program had.
void resolve_faults_in(const std::byte* start, std::size_t bytes, fault_resolver resolver);

/// Test frameworks and interpreters replace the handler of SIGSEGV. This puts ours back in front.
void reclaim_fault_handler();

} // namespace kiln::runtime
