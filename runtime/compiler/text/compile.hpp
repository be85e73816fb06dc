// Compiles a codelet's text to a record of generic IR, which holds those of its kernels.
#pragma once

#include "jobs/source_job.hpp"

namespace kiln::rtc {

/// Needs a large stack, and a running `budget`.
program::source_result compile(const program::source_job& job);

} // namespace kiln::rtc
