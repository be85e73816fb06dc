// What the handles of devices, contexts, queues and events point to.
#pragma once

#include "base/error.hpp"
#include "core/scheduler.hpp"

#include <sycl/runtime/queue.hpp>

namespace sycl::detail {

namespace core = ::kiln::core;
using ::kiln::fail;

struct context_state final : counted {
  context_state(const sycl::device& only_member, core::device& engine, async_handler handler,
                property_list list)
      : member(only_member), backend(engine), on_error(std::move(handler)),
        properties(std::move(list)) {}

  const sycl::device member;
  /// The member's own, unless the program supplied an OpenCL context.
  core::device& backend;
  const async_handler on_error;
  const property_list properties;
};

/// Shared by a device and its platform, and never destroyed.
struct device_state final : counted {
  explicit device_state(core::device& engine) : backend(engine) {}

  core::device& backend;
  ref<context_state> default_context;
};

struct queue_state final : counted {
  queue_state(const sycl::context& owner, std::unique_ptr<core::stream> stream,
              const async_handler& on_error, property_list list);
  ~queue_state() override;

  const sycl::context context;
  core::device& backend;
  const property_list properties;
  const bool is_profiled;
  const ref<core::queue> commands;
};

template <typename Object>
auto& state_of(const Object& object) {
  return *internals::state(object);
}

inline const core::device_info& info_of(const device& target) {
  return state_of(target).backend.info;
}

inline core::command& command_of(const handler& group) {
  return static_cast<core::command&>(*internals::state(group).command);
}
/// Null for an event that was moved from.
inline core::command* command_of(const event& submitted) {
  return static_cast<core::command*>(internals::state(submitted).get());
}
inline event event_of(core::command& submitted) {
  return internals::make<event>(ref<counted>(&submitted));
}

/// A command that belongs to no queue of the program's.
inline ref<core::command> detached_command(core::action kind, core::device* target) {
  auto made = core::command::make();
  made->kind = kind;
  made->owner = core::scheduler::get().detached_queue();
  made->target = target;
  return made;
}

/// Throws errc::invalid unless the context holds the device.
void check_member(const context& owner, const device& target);

/// Gives the group its one action, or throws errc::invalid if it has one.
core::command& set_action(handler& group, core::action kind);

/// Instantiates a query for one descriptor, from the template that the file defines.
#define KILN_INSTANTIATE(Class, function, ...)                                                     \
  template __VA_ARGS__::return_type Class::function<__VA_ARGS__>() const;

template <typename Param, typename... Candidates>
inline constexpr bool is_one_of = (std::is_same_v<Param, Candidates> || ...);

} // namespace sycl::detail
