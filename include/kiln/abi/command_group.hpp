// What a handler holds, and how the library calls a host task. Programs compile in these layouts.
#pragma once

#include <kiln/abi/counted.hpp>
#include <sycl/runtime/fwd.hpp>

namespace sycl::detail {

/// A handler is on the program's stack, so all of its state is behind this pointer.
struct group_link {
  ref<counted> group;
  void* unused[9]; ///< Keeps the size that release 0.1.0 gave a handler.
};

class host_function : public counted {
public:
  virtual void run(const interop_handle& handle) = 0;
};

} // namespace sycl::detail
