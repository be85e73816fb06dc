// Stops a text that would exhaust the compiler's stack, memory or the user's patience.
#pragma once

#include <stdexcept>

namespace clang {
class CompilerInstance;
}

namespace kiln::rtc {

/// Thrown through Clang, which has no way to be stopped. Its state must then be abandoned.
struct limit_exceeded : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Call once the compiler has its Sema.
void enforce_limits(clang::CompilerInstance& compiler);

} // namespace kiln::rtc
