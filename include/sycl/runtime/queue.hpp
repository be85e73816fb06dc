// sycl::queue, which submits command groups to one device.
#pragma once

#include <sycl/runtime/handler.hpp>

namespace sycl {

class KILN_API queue : public detail::handle<queue, detail::queue_state>,
                       public detail::property_owner<queue> {
public:
  explicit queue(const property_list& properties = {});
  explicit queue(const async_handler& on_error, const property_list& properties = {});
  explicit queue(const device& target, const property_list& properties = {});
  explicit queue(const device& target, const async_handler& on_error,
                 const property_list& properties = {});
  explicit queue(const context& owner, const device& target, const property_list& properties = {});
  explicit queue(const context& owner, const device& target, const async_handler& on_error,
                 const property_list& properties = {});

  template <typename Selector, detail::if_selector<Selector> = 0>
  explicit queue(const Selector& selector, const property_list& properties = {})
      : queue(device(selector), properties) {}
  template <typename Selector, detail::if_selector<Selector> = 0>
  explicit queue(const Selector& selector, const async_handler& on_error,
                 const property_list& properties = {})
      : queue(device(selector), on_error, properties) {}
  template <typename Selector, detail::if_selector<Selector> = 0>
  explicit queue(const context& owner, const Selector& selector,
                 const property_list& properties = {})
      : queue(owner, device(selector), properties) {}
  template <typename Selector, detail::if_selector<Selector> = 0>
  explicit queue(const context& owner, const Selector& selector, const async_handler& on_error,
                 const property_list& properties = {})
      : queue(owner, device(selector), on_error, properties) {}

  KILN_INFO_QUERIES

  context get_context() const;
  device get_device() const;
  bool is_in_order() const { return has_property<property::queue::in_order>(); }
  bool is_host() const { return false; }

  void wait();
  void wait_and_throw();
  void throw_asynchronous();

  template <typename Function>
  event submit(Function command_group) {
    handler group(*this);
    command_group(group);
    return group.submit();
  }
  /// Never falls back on the second queue, as the specification allows.
  template <typename Function>
  event submit(Function command_group, const queue&) {
    return submit<Function&>(command_group);
  }

  // Each shortcut exists with no dependency, with one event and with a list of events.
  // clang-format off
#define KILN_SUBMIT(dependency, ...)                                                               \
  {                                                                                                \
    handler group(*this);                                                                          \
    dependency;                                                                                    \
    __VA_ARGS__;                                                                                   \
    return group.submit();                                                                         \
  }

#define KILN_SINGLE_TASK(dependency, ...)                                                          \
  template <typename Name = detail::unnamed_kernel, typename Kernel>                               \
  event single_task(__VA_ARGS__ const Kernel& function)                                            \
      KILN_SUBMIT(dependency, detail::single_task<Name>(group, function))
  KILN_SINGLE_TASK(, )
  KILN_SINGLE_TASK(group.depends_on(std::move(before)), event before, )
  KILN_SINGLE_TASK(group.depends_on(before), const std::vector<event>& before, )

#define KILN_PARALLEL_FOR(Space, ...)                                                              \
  template <typename Name = detail::unnamed_kernel, __VA_ARGS__ typename First, typename... Rest,  \
            detail::if_kernel_arguments<First> = 0>                                                \
  event parallel_for(Space space, const First& first, const Rest&... rest)                         \
      KILN_SUBMIT(, detail::parallel_for<Name>(group, space, first, rest...))                      \
  template <typename Name = detail::unnamed_kernel, __VA_ARGS__ typename First, typename... Rest>  \
  event parallel_for(Space space, event before, const First& first, const Rest&... rest)           \
      KILN_SUBMIT(group.depends_on(std::move(before)),                                             \
                  detail::parallel_for<Name>(group, space, first, rest...))                        \
  template <typename Name = detail::unnamed_kernel, __VA_ARGS__ typename First, typename... Rest>  \
  event parallel_for(Space space, const std::vector<event>& before, const First& first,            \
                     const Rest&... rest)                                                          \
      KILN_SUBMIT(group.depends_on(before), detail::parallel_for<Name>(group, space, first, rest...))
  KILN_FOR_EACH_SPACE(KILN_PARALLEL_FOR)

  template <typename Name = detail::unnamed_kernel, typename Kernel, int Dimensions>
  event parallel_for(range<Dimensions> extent, id<Dimensions> offset, const Kernel& function)
      KILN_SUBMIT(, detail::parallel_for_with_offset<Name>(group, extent, offset, function))

#define KILN_MEMORY_SHORTCUT(prefix, name, arguments, ...)                                         \
  prefix event name(__VA_ARGS__) KILN_SUBMIT(, group.name arguments)                               \
  prefix event name(__VA_ARGS__, event before)                                                     \
      KILN_SUBMIT(group.depends_on(std::move(before)), group.name arguments)                       \
  prefix event name(__VA_ARGS__, const std::vector<event>& before)                                 \
      KILN_SUBMIT(group.depends_on(before), group.name arguments)
  KILN_MEMORY_SHORTCUT(, memcpy, (to, from, bytes), void* to, const void* from, std::size_t bytes)
  KILN_MEMORY_SHORTCUT(, memset, (to, value, bytes), void* to, int value, std::size_t bytes)
  KILN_MEMORY_SHORTCUT(, prefetch, (memory, bytes), const void* memory, std::size_t bytes)
  KILN_MEMORY_SHORTCUT(, mem_advise, (memory, bytes, advice), const void* memory, std::size_t bytes,
                       int advice)
  KILN_MEMORY_SHORTCUT(template <typename T>, copy, (from, to, count), const T* from, T* to,
                       std::size_t count)
  KILN_MEMORY_SHORTCUT(template <typename T>, fill, (to, pattern, count), void* to, const T& pattern,
                       std::size_t count)

  template <KILN_ACCESSOR_PARAMETERS(S), typename T>
  event copy(KILN_ACCESSOR(S) from, T* to) KILN_SUBMIT(group.require(from), group.copy(from, to))
  template <KILN_ACCESSOR_PARAMETERS(S), typename T>
  event copy(KILN_ACCESSOR(S) from, std::shared_ptr<T> to)
      KILN_SUBMIT(group.require(from), group.copy(from, to))
  template <typename T, KILN_ACCESSOR_PARAMETERS(D)>
  event copy(const T* from, KILN_ACCESSOR(D) to) KILN_SUBMIT(group.require(to), group.copy(from, to))
  template <typename T, KILN_ACCESSOR_PARAMETERS(D)>
  event copy(std::shared_ptr<T> from, KILN_ACCESSOR(D) to)
      KILN_SUBMIT(group.require(to), group.copy(from, to))
  template <KILN_ACCESSOR_PARAMETERS(S), KILN_ACCESSOR_PARAMETERS(D)>
  event copy(KILN_ACCESSOR(S) from, KILN_ACCESSOR(D) to)
      KILN_SUBMIT((group.require(from), group.require(to)), group.copy(from, to))
  template <KILN_ACCESSOR_PARAMETERS(D)>
  event fill(KILN_ACCESSOR(D) to, const std::remove_const_t<DT>& pattern)
      KILN_SUBMIT(group.require(to), group.fill(to, pattern))
  template <KILN_ACCESSOR_PARAMETERS(A)>
  event update_host(KILN_ACCESSOR(A) elements)
      KILN_SUBMIT(group.require(elements), group.update_host(elements))
  // clang-format on

#include <sycl/ext/oneapi/queue_members.inc>

#undef KILN_MEMORY_SHORTCUT
#undef KILN_PARALLEL_FOR
#undef KILN_SINGLE_TASK
#undef KILN_SUBMIT

                private : friend detail::internals;
  friend property_owner;
  queue(detail::internals, detail::ref<detail::queue_state> state) : handle(std::move(state)) {}
  const property_list& properties() const noexcept;

#ifdef KILN_WIDE_QUEUE
  // For libraries that assert that a queue is two pointers wide. Nothing reads or writes the
  // second, so a queue can still be passed to and from Kiln and files that are compiled without the
  // macro.
  struct alignas(void*) spare_word {
    spare_word() noexcept {}
    spare_word(const spare_word&) noexcept {}
    spare_word& operator=(const spare_word&) noexcept { return *this; }
  } spare_;
#endif
};

template <>
struct is_property_of<property::queue::in_order, queue> : std::true_type {};
template <>
struct is_property_of<property::queue::enable_profiling, queue> : std::true_type {};

} // namespace sycl

template <>
struct std::hash<sycl::queue> : sycl::detail::handle_hash<sycl::queue> {};
