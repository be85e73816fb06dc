// The last step of a command group that holds a kernel.
#pragma once

#include <sycl/runtime/fwd.hpp>

namespace sycl::detail {

/// Binds the accessors and finds or compiles the code. It waits for the submission, because the
/// group may go on adding requirements and constants after it has named its kernel.
void prepare_kernel(handler& group);

} // namespace sycl::detail
