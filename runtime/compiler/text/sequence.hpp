// Joins codelets that define one function into a codelet that calls each definition in turn.
#pragma once

#include "jobs/source_job.hpp"

namespace kiln::rtc {

/// The job has at least one record.
program::source_result join(const program::sequence_job& job);

} // namespace kiln::rtc
