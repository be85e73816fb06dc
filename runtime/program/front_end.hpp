// Has text compiled in another process, where nothing that it asks of Clang can harm this one.
#pragma once

#include "jobs/source_job.hpp"

namespace kiln::program {

/// Thread-safe; texts compile side by side. Throws sycl::exception if the front end cannot start.
source_result run_front_end(const source_job& job);

/// Starts one for the next text. Throws as `run_front_end` does.
void start_front_end();

} // namespace kiln::program
