// The copies of device_global variables, one for each device of each context.
#pragma once

#include "api/state.hpp"

namespace sycl::detail {

/// The table, in the memory of the queue's device, of each registered variable's address there.
void* table_of_globals(const queue_state& user);

} // namespace sycl::detail
