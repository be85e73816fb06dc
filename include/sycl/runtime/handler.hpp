// sycl::handler, which gathers one command group's requirements and its action.
#pragma once

#include <kiln/abi/command_group.hpp>
#include <kiln/abi/memory.hpp>
#include <sycl/ext/oneapi/member_types.hpp>
#include <sycl/runtime/event.hpp>
#include <sycl/runtime/kernel.hpp>
#include <sycl/work/invoke.hpp>

#include <memory>

namespace sycl {
namespace detail {

struct bundle_contents;
struct queue_state;

template <typename Function>
class host_function_of final : public host_function {
public:
  explicit host_function_of(Function function) : function_(std::move(function)) {}

  void run([[maybe_unused]] const interop_handle& handle) override {
    if constexpr (std::is_invocable_v<Function&>) {
      function_();
    } else {
      function_(handle);
    }
  }

private:
  Function function_;
};

template <typename T>
struct keep_alive final : counted {
  explicit keep_alive(T object) : kept(std::move(object)) {}
  T kept;
};

template <auto& Id>
using constant_type = typename std::remove_reference_t<decltype(Id)>::value_type;

/// `bytes` need not be aligned.
template <auto& Id>
constant_type<Id> read_constant(const void* bytes) {
  alignas(constant_type<Id>) unsigned char aligned[sizeof(constant_type<Id>)];
  __builtin_memcpy(aligned, bytes, sizeof aligned);
  return *__builtin_launder(reinterpret_cast<constant_type<Id>*>(aligned));
}

/// False for the arguments that select another overload of parallel_for.
template <typename T>
inline constexpr bool starts_kernel_arguments = true;
template <int Dimensions>
inline constexpr bool starts_kernel_arguments<id<Dimensions>> = false;
template <>
inline constexpr bool starts_kernel_arguments<event> = false;
template <>
inline constexpr bool starts_kernel_arguments<std::vector<event>> = false;
template <>
inline constexpr bool starts_kernel_arguments<kernel> = false;
template <typename T>
using if_kernel_arguments = std::enable_if_t<starts_kernel_arguments<T>, int>;

/// Ranges have an overload for each dimension, so that a number or a braced list converts.
#define KILN_FOR_EACH_SPACE(declare)                                                               \
  declare(range<1>, ) declare(range<2>, ) declare(range<3>, )                                      \
      declare(const nd_range<Dimensions>&, int Dimensions, )

} // namespace detail

#define KILN_ACCESSOR(name) accessor<name##T, name##D, name##Mode, name##Target, name##Placeholder>
#define KILN_ACCESSOR_PARAMETERS(name)                                                             \
  typename name##T, int name##D, access_mode name##Mode, target name##Target,                      \
      access::placeholder name##Placeholder

class KILN_API handler {
public:
  handler() = delete;
  handler(const handler&) = delete;
  handler& operator=(const handler&) = delete;

  template <KILN_ACCESSOR_PARAMETERS(A)>
  void require(KILN_ACCESSOR(A) elements) {
    if constexpr (ATarget != target::local) {
      require(state_of(elements));
    }
  }
  void depends_on(event before);
  void depends_on(const std::vector<event>& before);

  template <typename Name = detail::unnamed_kernel, typename Kernel>
  void single_task(const Kernel& function) {
    detail::single_task<Name>(*this, function);
  }

#define KILN_PARALLEL_FOR(Space, ...)                                                              \
  template <typename Name = detail::unnamed_kernel, __VA_ARGS__ typename First, typename... Rest,  \
            detail::if_kernel_arguments<First> = 0>                                                \
  void parallel_for(Space space, const First& first, const Rest&... rest) {                        \
    detail::parallel_for<Name>(*this, space, first, rest...);                                      \
  }
  KILN_FOR_EACH_SPACE(KILN_PARALLEL_FOR)
#undef KILN_PARALLEL_FOR

  template <typename Name = detail::unnamed_kernel, typename Kernel, int Dimensions>
  void parallel_for(range<Dimensions> extent, id<Dimensions> offset, const Kernel& function) {
    detail::parallel_for_with_offset<Name>(*this, extent, offset, function);
  }
  template <typename Name = detail::unnamed_kernel, typename Kernel, int Dimensions>
  void parallel_for_work_group(range<Dimensions> groups, const Kernel& function) {
    detail::parallel_for_work_group<Name>(*this, groups, function);
  }
  template <typename Name = detail::unnamed_kernel, typename Kernel, int Dimensions>
  void parallel_for_work_group(range<Dimensions> groups, range<Dimensions> group_size,
                               const Kernel& function) {
    detail::parallel_for_work_group<Name>(*this, groups, group_size, function);
  }

  template <typename Function>
  void host_task(Function&& function) {
    set_host_task(detail::ref<detail::host_function>(
        new detail::host_function_of<std::decay_t<Function>>(std::forward<Function>(function))));
  }
  /// `function` enqueues on the native queue of its `interop_handle`, and does not wait.
  template <typename Function>
  void ext_codeplay_enqueue_native_command(Function&& function) {
    set_native_command(detail::ref<detail::host_function>(
        new detail::host_function_of<std::decay_t<Function>>(std::forward<Function>(function))));
  }

  // Kernels that a back end's own API made.
  template <typename T>
  void set_arg(int index, const T& value) {
    static_assert(std::is_trivially_copyable_v<T>, "an argument must be trivially copyable");
    set_argument(index, std::is_pointer_v<T> ? argument::pointer : argument::value, &value,
                 sizeof value);
  }
  template <KILN_ACCESSOR_PARAMETERS(A)>
  void set_arg(int index, const KILN_ACCESSOR(A) & elements) {
    if constexpr (ATarget == target::local) {
      set_argument(index, argument::local, nullptr, elements.byte_size());
    } else {
      set_argument(index, argument::accessor, state_of(elements), 0);
    }
  }
  template <typename T, int Dimensions>
  void set_arg(int index, const local_accessor<T, Dimensions>& elements) {
    set_argument(index, argument::local, nullptr, elements.byte_size());
  }
  template <typename... Ts>
  void set_args(const Ts&... values) {
    [[maybe_unused]] int index = 0;
    (set_arg(index++, values), ...);
  }
  void single_task(const kernel& object) { parallel_for(range<1>(1), object); }
  template <int Dimensions>
  void parallel_for(range<Dimensions> extent, const kernel& object) {
    set_native_kernel(object, Dimensions, &extent[0], nullptr, nullptr);
  }
  void parallel_for(range<1> extent, const kernel& object) { parallel_for<1>(extent, object); }
  void parallel_for(range<2> extent, const kernel& object) { parallel_for<2>(extent, object); }
  void parallel_for(range<3> extent, const kernel& object) { parallel_for<3>(extent, object); }
  template <int Dimensions>
  void parallel_for(nd_range<Dimensions> space, const kernel& object) {
    auto global = space.get_global_range();
    auto local = space.get_local_range();
    auto offset = space.get_offset();
    set_native_kernel(object, Dimensions, &global[0], &local[0], &offset[0]);
  }

  void memcpy(void* destination, const void* source, std::size_t bytes);
  template <typename T>
  void copy(const T* source, T* destination, std::size_t count) {
    memcpy(destination, source, count * sizeof(T));
  }
  void memset(void* destination, int value, std::size_t bytes);
  template <typename T>
  void fill(void* destination, const T& pattern, std::size_t count) {
    set_fill(destination, __builtin_addressof(pattern), sizeof(T), count);
  }
  void prefetch(const void* memory, std::size_t bytes);
  void mem_advise(const void* memory, std::size_t bytes, int advice);

  template <KILN_ACCESSOR_PARAMETERS(S), typename T>
  void copy(KILN_ACCESSOR(S) source, T* destination) {
    set_copy(detail::copy_operand(destination), readable(source));
  }
  template <typename T, KILN_ACCESSOR_PARAMETERS(D)>
  void copy(const T* source, KILN_ACCESSOR(D) destination) {
    set_copy(writable(destination), detail::copy_operand(source));
  }
  template <KILN_ACCESSOR_PARAMETERS(S), KILN_ACCESSOR_PARAMETERS(D)>
  void copy(KILN_ACCESSOR(S) source, KILN_ACCESSOR(D) destination) {
    set_copy(writable(destination), readable(source));
  }
  template <KILN_ACCESSOR_PARAMETERS(S), typename T>
  void copy(KILN_ACCESSOR(S) source, std::shared_ptr<T> destination) {
    copy(source, destination.get());
    retain(new detail::keep_alive(std::move(destination)));
  }
  template <typename T, KILN_ACCESSOR_PARAMETERS(D)>
  void copy(std::shared_ptr<T> source, KILN_ACCESSOR(D) destination) {
    copy(source.get(), destination);
    retain(new detail::keep_alive(std::move(source)));
  }
  template <KILN_ACCESSOR_PARAMETERS(D)>
  void fill(KILN_ACCESSOR(D) destination, const std::remove_const_t<DT>& pattern) {
    set_fill(writable(destination), __builtin_addressof(pattern));
  }
  template <KILN_ACCESSOR_PARAMETERS(A)>
  void update_host(KILN_ACCESSOR(A) elements) {
    set_update_host(state_of(elements));
  }

  void use_kernel_bundle(const kernel_bundle<bundle_state::executable>& bundle);
  template <auto& Id>
  void set_specialization_constant(detail::constant_type<Id> value) {
    set_constant(&Id, __builtin_addressof(value), sizeof value);
  }
  template <auto& Id>
  detail::constant_type<Id> get_specialization_constant() {
    return detail::read_constant<Id>(constant(&Id));
  }

#include <sycl/ext/oneapi/handler_members.inc>

private:
  friend queue;
  friend detail::internals;
  enum class argument { value, pointer, accessor, local };

  explicit handler(queue& owner);
  ~handler();
  event submit();

  template <typename Accessor>
  static detail::accessor_state* state_of(const Accessor& elements) {
    return detail::internals::state(elements).shared();
  }
  template <KILN_ACCESSOR_PARAMETERS(A)>
  static detail::accessor_state* readable(const KILN_ACCESSOR(A) & elements) {
    static_assert(AMode != access_mode::write && AMode != access_mode::discard_write,
                  "the source of a copy must be readable");
    return state_of(elements);
  }
  template <KILN_ACCESSOR_PARAMETERS(A)>
  static detail::accessor_state* writable(const KILN_ACCESSOR(A) & elements) {
    static_assert(AMode != access_mode::read, "a destination must be writable");
    return state_of(elements);
  }

  void require(detail::accessor_state* elements);
  /// Shares `object` until the command is complete.
  void retain(detail::counted* object);
  void set_host_task(detail::ref<detail::host_function> function);
  void set_native_command(detail::ref<detail::host_function> function);
  void set_copy(detail::copy_operand destination, detail::copy_operand source);
  void set_fill(void* destination, const void* pattern, std::size_t size, std::size_t count);
  void set_fill(detail::accessor_state* destination, const void* pattern);
  void set_update_host(detail::accessor_state* elements);
  void set_argument(int index, argument kind, const void* value, std::size_t bytes);
  void set_native_kernel(const kernel& object, int dimensions, const std::size_t* global,
                         const std::size_t* local, const std::size_t* offset);
  void set_constant(const void* id, const void* value, std::size_t bytes);
  const void* constant(const void* id) const;

  detail::group_link state_;
};

} // namespace sycl
