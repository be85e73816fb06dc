// Refuses the usual ways for a text to grow without bound, sooner than its budget would and by
// name.
#pragma once

#include "outline/attribute_tokens.hpp"

#include <cstdint>

namespace clang {
class CompilerInstance;
}

namespace kiln::rtc {

/// Refuses the text, and does not return, if `count` is above `most`.
void limit(std::uint64_t count, std::uint64_t most, const char* what);

/// Call once the compiler has its Sema. `watch`, which may be null, sees each token that is parsed.
void enforce_limits(clang::CompilerInstance& compiler, plugin::token_watcher watch);

} // namespace kiln::rtc
