// Compiles a codelet's text to a record of generic IR.
#pragma once

#include "jobs/source_job.hpp"

#include <optional>

namespace kiln::rtc {

/// Needs a large stack, and a running `budget`.
program::source_result compile(const program::source_job& job);

/// Writes the installation's precompiled prelude. Returns the diagnostics if that fails.
std::optional<std::string> write_prelude();

} // namespace kiln::rtc
