// Checks Kiln's own invariants when KILN_VERIFY is 1, as it is in every test.
//
// The checks are in every build, so the library that is tested is the one that is shipped.
#pragma once

namespace kiln {

/// False until the library's static objects have been made.
extern const bool is_verifying;

[[noreturn]] void abort_on_broken_invariant(const char* condition, const char* file, int line);

} // namespace kiln

#define KILN_ASSERT(...)                                                                           \
  (__builtin_expect(::kiln::is_verifying, false) && !(__VA_ARGS__)                                 \
       ? ::kiln::abort_on_broken_invariant(#__VA_ARGS__, __FILE_NAME__, __LINE__)                  \
       : void())
