// Turns C++ text into a codelet, from the disk cache or through the front end.
#pragma once

#include "jobs/source_job.hpp"
#include "program/codelet.hpp"

namespace kiln::program {

/// Throws sycl::exception (errc::build) with the diagnostics.
std::shared_ptr<const codelet> compile_source(const source_job& job);

} // namespace kiln::program
