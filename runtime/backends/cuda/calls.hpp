// Calls CUDA's driver, checks the results and owns its objects.
#pragma once

#include "cuda/driver_api.hpp"

#include <memory>
#include <string_view>

namespace kiln::cuda {

inline constexpr const char* library_name = "libcuda.so.1";

struct function_table {
#define KILN_CUDA_FUNCTION(name, suffix, ...) status (*name)(__VA_ARGS__);
#include "cuda/driver_api.def"
#undef KILN_CUDA_FUNCTION
};

/// Filled by `load_driver`, before there is any device.
extern function_table driver;

/// Throws errc::platform if there is no driver, or it is too old or has no GPU.
void load_driver();

/// Throws the sycl::exception that fits the driver's error.
[[noreturn]] void fail_call(std::string_view action, status code);

inline void check(std::string_view action, status code) {
  if (code != status::success) {
    fail_call(action, code);
  }
}

#define KILN_CU(function, ...)                                                                     \
  ::kiln::cuda::check(#function, ::kiln::cuda::driver.function(__VA_ARGS__))

/// Makes a context current. The program's own gets its place back afterwards. A thread that had
/// none keeps this one, as it would after a call of CUDA's runtime.
class context_scope {
public:
  explicit context_scope(context_handle wanted);
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;
  ~context_scope();

private:
  context_handle displaced_ = nullptr;
};

/// Gives an object back to the driver. At the exit and in a forked child, where the driver may be
/// gone, it is left to the system.
struct releaser {
  context_handle context = nullptr;
  status (*release)(void* object, std::size_t bytes) = nullptr;
  std::size_t bytes = 0;

  void operator()(void* object) const noexcept;
};

template <typename Handle>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, releaser>;

/// `Release` is the member of `function_table` that ends the object.
template <auto Release, typename Handle>
owned<Handle> own(context_handle context, Handle object) {
  return {object, {context, [](void* ended, std::size_t) {
                     return (driver.*Release)(static_cast<Handle>(ended));
                   }}};
}

/// Likewise for a range of addresses.
template <auto Release>
owned<void*> own_range(context_handle context, void* start, std::size_t bytes) {
  return {start,
          {context, [](void* ended, std::size_t size) { return (driver.*Release)(ended, size); },
           bytes}};
}

// The context must be current.
memory_type memory_type_of(const void* address);
owned<stream_handle> make_native_stream(context_handle context);
owned<event_handle> make_event(context_handle context, bool is_timed);

} // namespace kiln::cuda
