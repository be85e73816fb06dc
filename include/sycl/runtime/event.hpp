// sycl::event, the state of one submitted command.
#pragma once

#include <sycl/runtime/handle.hpp>
#include <sycl/runtime/info.hpp>

#include <functional>

namespace sycl {

class KILN_API event : public detail::handle<event, detail::counted> {
public:
  event();

  KILN_INFO_QUERIES

  /// The events that this one follows directly, until it is complete.
  std::vector<event> get_wait_list();
  void wait();
  void wait_and_throw();
  static void wait(const std::vector<event>& events);
  static void wait_and_throw(const std::vector<event>& events);

  template <typename Param>
  typename Param::return_type get_profiling_info() const;

private:
  friend detail::internals;
  event(detail::internals, detail::ref<detail::counted> state) : handle(std::move(state)) {}
};

} // namespace sycl

template <>
struct std::hash<sycl::event> : sycl::detail::handle_hash<sycl::event> {};
