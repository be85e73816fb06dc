// Refuses the usual ways for a text to grow without bound, sooner than its budget would and by
// name.
#pragma once

#include <cstdint>

namespace clang {
class CompilerInstance;
}

namespace kiln::rtc {

/// Refuses the text, and does not return, if `count` is above `most`.
void limit(std::uint64_t count, std::uint64_t most, const char* what);

/// Call once the compiler has its Sema.
void enforce_limits(clang::CompilerInstance& compiler);

} // namespace kiln::rtc
