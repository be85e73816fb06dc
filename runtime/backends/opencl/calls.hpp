// Calls a driver through the table that each of its objects starts with, and checks the result.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#include <string>
#include <utility>
#include <vector>

namespace kiln::opencl {

template <typename Object>
const cl_icd_dispatch& driver_of(Object* object) {
  return **reinterpret_cast<const cl_icd_dispatch* const*>(object);
}

/// Throws the sycl::exception that fits an OpenCL error.
[[noreturn]] void fail_call(const char* function, cl_int code);

inline void check(const char* function, cl_int code) {
  if (code != CL_SUCCESS) {
    fail_call(function, code);
  }
}

/// Calls a function that returns an error code.
#define KILN_CL(function, object, ...)                                                             \
  ::kiln::opencl::check(                                                                           \
      #function, ::kiln::opencl::driver_of(object).function(object __VA_OPT__(, ) __VA_ARGS__))

/// Calls a function whose last parameter receives an error code, and returns its result.
#define KILN_CL_MAKE(function, object, ...)                                                        \
  [&] {                                                                                            \
    cl_int status = CL_SUCCESS;                                                                    \
    auto* made =                                                                                   \
        ::kiln::opencl::driver_of(object).function(object __VA_OPT__(, ) __VA_ARGS__, &status);    \
    ::kiln::opencl::check(#function, status);                                                      \
    return made;                                                                                   \
  }()

#define KILN_COUNTED(Handle, name, query)                                                          \
  inline void retain(Handle object) { KILN_CL(clRetain##name, object); }                           \
  inline cl_int release(Handle object) { return driver_of(object).clRelease##name(object); }       \
  KILN_QUERIED(Handle, query)
#define KILN_QUERIED(Handle, query)                                                                \
  inline void read_info(Handle object, cl_uint name, std::size_t size, void* value,                \
                        std::size_t* needed) {                                                     \
    KILN_CL(query, object, name, size, value, needed);                                             \
  }
KILN_QUERIED(cl_platform_id, clGetPlatformInfo)
KILN_COUNTED(cl_device_id, Device, clGetDeviceInfo)
KILN_COUNTED(cl_context, Context, clGetContextInfo)
KILN_COUNTED(cl_command_queue, CommandQueue, clGetCommandQueueInfo)
KILN_COUNTED(cl_event, Event, clGetEventInfo)
KILN_COUNTED(cl_mem, MemObject, clGetMemObjectInfo)
KILN_COUNTED(cl_program, Program, clGetProgramInfo)
KILN_COUNTED(cl_kernel, Kernel, clGetKernelInfo)
#undef KILN_QUERIED
#undef KILN_COUNTED

template <typename T, typename Handle>
T query(Handle object, cl_uint name) {
  T value{};
  read_info(object, name, sizeof(T), &value, nullptr); // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <typename T, typename Handle>
std::vector<T> query_list(Handle object, cl_uint name) {
  std::size_t bytes = 0;
  read_info(object, name, 0, nullptr, &bytes);
  std::vector<T> values(bytes / sizeof(T)); // NOLINT(bugprone-sizeof-expression)
  if (bytes != 0) {
    read_info(object, name, bytes, values.data(), nullptr);
  }
  return values;
}

template <typename Handle>
std::string query_text(Handle object, cl_uint name) {
  std::vector<char> text = query_list<char>(object, name);
  text.push_back('\0');
  return text.data();
}

/// Call when a driver is loaded.
void note_driver_loaded();
/// False once drivers may be gone, at the exit and in a forked child. Their objects are then left
/// to the system.
bool may_release();

/// Reports a call that failed in a destructor.
void warn_unless_success(const char* action, cl_int code) noexcept;

/// Owns one reference to an OpenCL object.
template <typename Handle>
class owned {
public:
  owned() = default;
  explicit owned(Handle adopted) : object_(adopted) {}
  static owned share(Handle object) {
    retain(object);
    return owned(object);
  }
  owned(const owned& other) : object_(other.object_) {
    if (object_ != nullptr) {
      retain(object_);
    }
  }
  owned(owned&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  owned& operator=(owned other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~owned() {
    if (object_ != nullptr && may_release()) {
      warn_unless_success("releasing an object", release(object_));
    }
  }

  Handle get() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }
  /// Empties this, for a call to fill.
  Handle* receive() {
    *this = owned();
    return &object_;
  }

private:
  Handle object_ = nullptr;
};

} // namespace kiln::opencl
