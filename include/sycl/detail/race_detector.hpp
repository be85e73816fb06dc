// Shows a program's ThreadSanitizer how the library, which is not instrumented, orders threads.
//
// It sees mutexes by itself. Each hand-over through an atomic, or through TBB, must be noted.
#pragma once

/// KILN_NOTE_ORDER(release, address) goes before the operation that publishes, and
/// KILN_NOTE_ORDER(acquire, address) after the one that observes.
#ifdef KILN_BUILDING_LIBRARY
// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's own names.
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void* address);
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_release(void* address);
// NOLINTEND(bugprone-reserved-identifier)
#define KILN_NOTE_ORDER(order, address)                                                            \
  (__tsan_##order != nullptr                                                                       \
       ? __tsan_##order(const_cast<void*>(static_cast<const void*>(address)))                      \
       : void())
#else
#define KILN_NOTE_ORDER(order, address) void()
#endif
