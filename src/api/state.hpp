// What the handles of devices, contexts, queues and events point to.
#pragma once

#include "base/error.hpp"
#include "schedule/scheduler.hpp"

#include <sycl/runtime/queue.hpp>

#include <optional>

namespace sycl::detail {

namespace runtime = ::kiln::runtime;
using ::kiln::fail;

struct context_state final : counted {
  context_state(std::vector<sycl::device> held, std::vector<runtime::device*> workers,
                async_handler handler, property_list list)
      : members(std::move(held)), devices(std::move(workers)), on_error(std::move(handler)),
        properties(std::move(list)) {}

  /// Throws errc::invalid unless it is a member.
  runtime::device& device_for(const sycl::device& member) const;
  const sycl::device& member_for(const runtime::device& worker) const;

  const std::vector<sycl::device> members;
  /// The one that does each member's work here. See `runtime::platform::join`.
  const std::vector<runtime::device*> devices;
  const async_handler on_error;
  const property_list properties;
};

/// One for each platform, and never destroyed.
struct platform_state final : counted {
  explicit platform_state(runtime::platform& described) : platform(described) {}

  runtime::platform& platform;
};

/// One for each device that a driver lists, and never destroyed.
struct device_state final : counted {
  device_state(runtime::device& described, ref<platform_state> owner)
      : device(described), platform(std::move(owner)) {}

  runtime::device& device;
  const ref<platform_state> platform;
  ref<context_state> default_context;
};

struct queue_state final : counted {
  queue_state(const sycl::context& owner, runtime::device& worker,
              std::unique_ptr<runtime::stream> stream, const async_handler& on_error,
              property_list list);
  ~queue_state() override;

  const sycl::context context;
  runtime::device& device; ///< One of the context's `devices`.
  const property_list properties;
  const bool is_profiled;
  const ref<runtime::queue> commands;
};

template <typename Object>
auto& state_of(const Object& object) {
  return *internals::state(object);
}

inline const runtime::device_info& info_of(const device& target) {
  return state_of(target).device.info;
}

/// Null for an event that was moved from.
inline runtime::command* command_of(const event& submitted) {
  return static_cast<runtime::command*>(internals::state(submitted).get());
}
inline event event_of(runtime::command& submitted) {
  return internals::make<event>(ref<counted>(&submitted));
}

/// A command that belongs to no queue of the program's.
inline ref<runtime::command> detached_command(runtime::payload work, runtime::device* device) {
  ref made(new runtime::command);
  made->action.payload = std::move(work);
  made->owner = runtime::scheduler::get().detached_queue();
  made->event.device = device;
  return made;
}

/// Instantiates a query for one descriptor, from the template that the file defines.
#define KILN_INSTANTIATE(Class, function, ...)                                                     \
  template __VA_ARGS__::return_type Class::function<__VA_ARGS__>() const;

template <typename Param, typename... Candidates>
inline constexpr bool is_one_of = (std::is_same_v<Param, Candidates> || ...);

} // namespace sycl::detail
