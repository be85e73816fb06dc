// Turns C++ text into a codelet, from the disk cache or through the front end.
#pragma once

#include "jobs/source_job.hpp"
#include "program/codelet.hpp"

namespace kiln::program {

/// Adds the environment to `job`. Throws sycl::exception (errc::build) with the diagnostics.
std::shared_ptr<const codelet> compile_source(source_job job);

} // namespace kiln::program
