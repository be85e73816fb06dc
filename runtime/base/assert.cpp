// Checks Kiln's own invariants when KILN_VERIFY is 1.
#include "base/assert.hpp"

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace kiln {

// Not through `settings`, which a program may still set in `main`.
const bool is_verifying = [] {
  const char* value = std::getenv("KILN_VERIFY");
  return value != nullptr && std::string_view(value) == "1";
}();

void abort_on_broken_invariant(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "kiln: %s:%d: '%s' does not hold. This is a fault in Kiln.\n", file, line,
               condition);
  std::abort();
}

} // namespace kiln
