// Copies between local and global memory that a work-group makes together, and their events.
#pragma once

#include <sycl/runtime/access.hpp>
#include <sycl/work/position.hpp>

namespace sycl {

template <typename ElementType, access::address_space Space, access::decorated DecorateAddress>
class multi_ptr;

/// Each work-item has copied its share before it gets the event, so waiting is a barrier.
class device_event {
public:
  void wait() noexcept { __kiln_device_barrier(); }

private:
  friend detail::factory;
  explicit device_event(std::nullptr_t) noexcept {}
};

namespace detail {

/// The members that group and nd_item share. `Derived` gives each a base of its own type.
template <typename Derived>
class group_copies {
  friend Derived;
  group_copies() = default;

public:
  /// `stride` applies to the side that is in global memory.
  template <typename Dest, typename Source, access::address_space DestSpace,
            access::address_space SourceSpace, access::decorated DestDecoration,
            access::decorated SourceDecoration>
  device_event async_work_group_copy(multi_ptr<Dest, DestSpace, DestDecoration> dest,
                                     multi_ptr<Source, SourceSpace, SourceDecoration> source,
                                     std::size_t count, std::size_t stride = 1) const noexcept {
    static_assert(std::is_same_v<Dest, std::remove_const_t<Source>>,
                  "the element types must match");
    constexpr bool to_local = DestSpace == access::address_space::local_space;
    static_assert(to_local != (SourceSpace == access::address_space::local_space),
                  "one side must be in local memory and the other in global memory");
    for (std::size_t i = local_index(); i < count; i += local_count())
      dest.get()[to_local ? i : i * stride] = source.get()[to_local ? i * stride : i];
    return factory::make<device_event>(nullptr);
  }

  template <typename... Events>
  void wait_for(Events...) const noexcept {
    static_assert((std::is_same_v<Events, device_event> && ...), "wait_for takes device events");
    __kiln_device_barrier();
  }
};

} // namespace detail
} // namespace sycl
