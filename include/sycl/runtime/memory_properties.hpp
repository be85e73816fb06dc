// The properties that buffers and images share.
#pragma once

#include <sycl/runtime/context.hpp>

// All of <mutex> takes several times as long to parse as std::mutex alone.
#if __has_include(<bits/std_mutex.h>)
#include <bits/std_mutex.h>
#else
#include <mutex>
#endif

namespace sycl {
namespace detail {

template <property_key Key>
class mutex_property : public property<Key> {
public:
  mutex_property(std::mutex& guard) : mutex_(&guard) {}
  std::mutex* get_mutex_ptr() const { return mutex_; }

private:
  std::mutex* mutex_;
};

template <property_key Key>
class context_property : public property<Key> {
public:
  context_property(context bound) : context_(std::move(bound)) {}
  context get_context() const { return context_; }

private:
  context context_;
};

} // namespace detail

#define KILN_MEMORY_PROPERTIES(kind)                                                               \
  namespace property::kind {                                                                       \
  class use_host_ptr : public detail::property<detail::property_key::kind##_use_host_ptr> {};      \
  class use_mutex : public detail::mutex_property<detail::property_key::kind##_use_mutex> {        \
    using mutex_property::mutex_property;                                                          \
  };                                                                                               \
  class context_bound                                                                              \
      : public detail::context_property<detail::property_key::kind##_context_bound> {              \
    using context_property::context_property;                                                      \
  };                                                                                               \
  }
KILN_MEMORY_PROPERTIES(buffer)
KILN_MEMORY_PROPERTIES(image)
#undef KILN_MEMORY_PROPERTIES

} // namespace sycl
