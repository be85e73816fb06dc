// DPC++'s hints for queues. A queue reports those that it was given; none changes how it runs.
#pragma once

#include <sycl/runtime/property_list.hpp>

namespace sycl {

#define KILN_QUEUE_HINT(vendor, name)                                                              \
  namespace ext::vendor::property::queue {                                                         \
  struct name : detail::property<detail::property_key::name> {};                                   \
  }                                                                                                \
  template <>                                                                                      \
  struct is_property_of<ext::vendor::property::queue::name, queue> : std::true_type {};
KILN_QUEUE_HINT(oneapi, priority_low)
KILN_QUEUE_HINT(oneapi, priority_normal)
KILN_QUEUE_HINT(oneapi, priority_high)
KILN_QUEUE_HINT(oneapi, discard_events)
KILN_QUEUE_HINT(intel, immediate_command_list)
KILN_QUEUE_HINT(intel, no_immediate_command_list)
#undef KILN_QUEUE_HINT

} // namespace sycl
