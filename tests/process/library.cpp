// A library with a kernel, whose queues are two pointers wide though its caller's are not.
#define KILN_WIDE_QUEUE
#include <sycl/sycl.hpp>

static_assert(sizeof(sycl::queue) == 2 * sizeof(void*));

extern "C" [[gnu::visibility("default")]] void add_one(sycl::queue& given, int* value) {
  std::array queues{given, sycl::queue(given.get_context(), given.get_device())};
  queues[1] = queues[0];
  queues[1].single_task([=] { ++*value; });
}
