// The arguments of a kernel from text, and how their types are described to the library.
#pragma once

#include <kiln/abi/arguments.hpp>
#include <sycl/ext/kiln/specialized.hpp>
#include <sycl/numeric/half.hpp>
#include <sycl/runtime/accessor.hpp>
#include <sycl/runtime/local_accessor.hpp>

#include <memory>
#include <vector>

namespace sycl::ext::kiln {

/// Among a launch's arguments: the size of CUDA's `extern __shared__` array. It fills no parameter.
struct local_memory {
  explicit local_memory(std::size_t size) : bytes(size) {}
  std::size_t bytes;
};

} // namespace sycl::ext::kiln

namespace sycl::detail {

template <typename T>
constexpr ::kiln_abi::scalar_kind scalar_kind_of() {
  using kind = ::kiln_abi::scalar_kind;
  if constexpr (std::is_enum_v<T>)
    return scalar_kind_of<std::underlying_type_t<T>>();
  else if constexpr (is_floating<T> || std::is_same_v<T, _Float16>)
    return kind::floating;
  else if constexpr (std::is_integral_v<T>)
    return std::is_same_v<T, bool> ? kind::boolean
           : std::is_signed_v<T>   ? kind::signed_integer
                                   : kind::unsigned_integer;
  else
    return std::is_pointer_v<T> ? kind::address : kind::none;
}

template <typename T, typename = void>
inline constexpr std::size_t size_if_known = 0;
template <typename T> // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
inline constexpr std::size_t size_if_known<T, decltype(void(sizeof(T)))> = sizeof(T);

/// Finds the members of a structure through Clang's built-in for printing one. No value is read.
class scalar_lister {
public:
  template <typename T>
  static void list(const ::kiln_abi::argument_type&,
                   [[maybe_unused]] ::kiln_abi::scalar_sink& sink) {
    if constexpr (size_if_known<T> != 0) {
      const std::unique_ptr<void, void (*)(void*)> room(
          ::operator new(sizeof(T), std::align_val_t(alignof(T))),
          [](void* start) { ::operator delete(start, std::align_val_t(alignof(T))); });
      scalar_lister(sink, room.get(), sizeof(T)).visit(*static_cast<const T*>(room.get()));
    }
  }

  /// A member that cannot be printed comes as its address.
  template <typename Member>
  void operator()(const char*, const char*, const char*, const char*, Member&& member) const {
    if constexpr (std::is_lvalue_reference_v<Member>)
      visit(member);
    else if constexpr (std::is_pointer_v<Member>)
      visit(*member);
  }
  template <typename... Punctuation, std::enable_if_t<sizeof...(Punctuation) != 5, int> = 0>
  void operator()(const Punctuation&...) const {}

private:
  scalar_lister(::kiln_abi::scalar_sink& sink, const void* start, std::size_t size)
      : sink_(sink), start_(reinterpret_cast<std::uintptr_t>(start)), size_(size) {}

  template <typename T>
  void visit(const T& object) const {
    using element = std::remove_cv_t<std::remove_all_extents_t<T>>;
    const std::size_t offset =
        reinterpret_cast<std::uintptr_t>(__builtin_addressof(object)) - start_;
    if (offset >= size_) // A copy of a bit-field, or what a reference refers to.
      return;
    if constexpr (scalar_kind_of<element>() != ::kiln_abi::scalar_kind::none)
      sink_.add(sink_, {offset, size_if_known<T> / size_if_known<element>, size_if_known<element>,
                        scalar_kind_of<element>()});
    else if constexpr (std::is_class_v<element> && size_if_known<element> != 0)
      __builtin_dump_struct(reinterpret_cast<const element*>(start_ + offset), *this);
  }

  ::kiln_abi::scalar_sink& sink_;
  std::uintptr_t start_;
  std::size_t size_;
};

template <typename T>
const char* spelling() {
  return __PRETTY_FUNCTION__;
}

template <typename T, typename Element>
constexpr ::kiln_abi::argument_type describe_argument(::kiln_abi::argument_kind kind,
                                                      int dimensions = 0) {
  using plain = std::remove_cv_t<Element>;
  return {kind,
          false,
          std::is_const_v<Element>,
          static_cast<std::uint8_t>(dimensions),
          scalar_kind_of<plain>(),
          size_if_known<plain>,
          &scalar_lister::list<plain>,
          &spelling<T>};
}

template <typename T>
inline constexpr auto argument_type_of = describe_argument<T, T>(::kiln_abi::argument_kind::value);
template <typename T>
inline constexpr auto argument_type_of<T*> =
    describe_argument<T*, T>(::kiln_abi::argument_kind::pointer);
template <typename T, int N>
inline constexpr auto argument_type_of<local_accessor<T, N>> =
    describe_argument<local_accessor<T, N>, T>(::kiln_abi::argument_kind::local_accessor, N);
template <typename T, int N, access_mode Mode, target Target, access::placeholder Placeholder>
inline constexpr auto argument_type_of<accessor<T, N, Mode, Target, Placeholder>> =
    describe_argument<accessor<T, N, Mode, Target>, accessed_type<T, Mode>>(
        Target == target::local ? ::kiln_abi::argument_kind::local_accessor
                                : ::kiln_abi::argument_kind::accessor,
        N);
template <typename T>
inline constexpr auto argument_type_of<ext::kiln::specialized<T>> = [] {
  auto type = argument_type_of<std::remove_cv_t<T>>;
  type.is_specialized = true;
  return type;
}();
template <>
inline constexpr auto argument_type_of<ext::kiln::local_memory> =
    describe_argument<ext::kiln::local_memory, void>(::kiln_abi::argument_kind::local_memory);
inline constexpr auto untyped_argument =
    describe_argument<void, void>(::kiln_abi::argument_kind::bytes);

template <typename T>
inline constexpr bool is_restricted = false;
template <typename T>
inline constexpr bool is_restricted<T* __restrict> = true;

/// What a call would make of `value` before it looks at the parameter.
template <typename T>
decltype(auto) decayed(T&& value) {
  using plain = std::remove_cv_t<std::remove_reference_t<T>>;
  if constexpr (std::is_array_v<plain>)
    return &value[0];
  else if constexpr (std::is_null_pointer_v<plain>)
    return static_cast<void*>(nullptr);
  else if constexpr (is_restricted<plain>)
    return +value;
  else
    return static_cast<const plain&>(value);
}

template <typename T>
::kiln_abi::argument argument_of(const T& value) {
  return {&argument_type_of<T>, __builtin_addressof(value), size_if_known<T>};
}

} // namespace sycl::detail

namespace sycl::ext::kiln {

/// Arguments that are chosen while the program runs. It holds a copy of each.
class arguments {
public:
  template <typename T>
  arguments& add(T&& value) {
    return set(size(), value);
  }
  /// A value that has no type here. Only its size is checked.
  arguments& add_bytes(const void* data, std::size_t bytes) {
    return set_bytes(size(), data, bytes);
  }

  /// Replaces an argument, or adds one if `index` is `size()`.
  template <typename T>
  arguments& set(std::size_t index, T&& value) {
    const auto copy =
        std::make_shared<std::decay_t<decltype(detail::decayed(value))>>(detail::decayed(value));
    return put(index, detail::argument_of(*copy), copy);
  }
  arguments& set_bytes(std::size_t index, const void* data, std::size_t bytes) {
    const auto* first = static_cast<const char*>(data);
    const auto copy = std::make_shared<std::vector<char>>(first, first + bytes);
    return put(index, {&detail::untyped_argument, copy->data(), bytes}, copy);
  }

  std::size_t size() const noexcept { return state_.size(); }

private:
  friend detail::internals;

  arguments& put(std::size_t index, const ::kiln_abi::argument& view, std::shared_ptr<void> copy) {
    if (index > size())
      throw exception(errc::kernel_argument, "arguments::set would leave a gap in the list");
    copies_.resize(index == size() ? index + 1 : size());
    state_.resize(copies_.size());
    state_[index] = view;
    copies_[index] = std::move(copy);
    return *this;
  }

  std::vector<::kiln_abi::argument> state_;
  std::vector<std::shared_ptr<void>> copies_; ///< Never changed, so lists may share them.
};

} // namespace sycl::ext::kiln
