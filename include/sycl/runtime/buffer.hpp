// sycl::buffer, an array whose contents the runtime moves to wherever they are used.
#pragma once

#include <sycl/runtime/buffer_allocator.hpp>
#include <sycl/runtime/memory_properties.hpp>
#include <sycl/work/id.hpp>

#include <new>

namespace sycl {
namespace detail {

template <typename Index>
triple to_triple(const Index& index, std::size_t padding) {
  triple result{{padding, padding, padding}};
  for (int d = 0; d < Index::dimensions; ++d) {
    result.values[3 - Index::dimensions + d] = index[d];
  }
  return result;
}

/// The untyped half of a buffer.
class KILN_API buffer_base {
public:
  std::size_t byte_size() const noexcept;
  bool is_sub_buffer() const;
  void set_write_back(bool enabled = true);

protected:
  friend internals;
  explicit buffer_base(ref<buffer_state> state) : state_(std::move(state)) {}
  buffer_base(element_layout element, const triple& extent, buffer_source source,
              ref<host_memory> memory, const property_list& properties);

  ref<buffer_state> sub_buffer(std::size_t element_size, const triple& whole, const triple& origin,
                               const triple& extent) const;
  ref<buffer_state> reinterpreted(std::size_t bytes) const;
  /// The host's copy of a buffer that nothing has used yet, for the caller to fill.
  void* initial_contents();
  /// `write` receives the contents at the end of the buffer's life. If empty, nothing does.
  void set_destination(std::function<void(const void*)> write);
  const property_list& properties() const noexcept;

  ref<buffer_state> state_;
};

template <typename Iterator>
using if_iterator = decltype(void(typename std::iterator_traits<Iterator>::iterator_category()), 0);

template <typename Container, typename T>
using if_container_of =
    std::enable_if_t<std::is_convertible_v<decltype(std::size(std::declval<Container&>()),
                                                    std::data(std::declval<Container&>())),
                                           const T*>,
                     int>;

template <typename T>
inline constexpr bool is_smart_pointer = false;
template <typename T>
inline constexpr bool is_smart_pointer<std::weak_ptr<T>> = true;
template <typename T>
inline constexpr bool is_smart_pointer<std::shared_ptr<T>> = true;

} // namespace detail

template <typename T, int Dimensions, typename AllocatorT>
class buffer : public detail::buffer_base,
               public detail::property_owner<buffer<T, Dimensions, AllocatorT>> {
  using element = std::remove_const_t<T>;
  using extent_type = range<Dimensions>;
  template <typename U>
  using rebound = typename std::allocator_traits<AllocatorT>::template rebind_alloc<U>;
  template <typename U, int N>
  using reinterpretation = buffer<U, N, rebound<std::remove_const_t<U>>>;

public:
  using value_type = T;
  using reference = value_type&;
  using const_reference = const value_type&;
  using allocator_type = AllocatorT;

  buffer(const range<Dimensions>& extent, AllocatorT allocator,
         const property_list& properties = {})
      : buffer(detail::buffer_source{}, extent, allocator, properties) {}
  buffer(const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(extent, AllocatorT(), properties) {}

#define KILN_FROM_POINTER(Pointer, ...)                                                            \
  buffer(Pointer data, const extent_type& extent, AllocatorT allocator,                            \
         const property_list& properties = {})                                                     \
      : buffer(detail::buffer_source{__VA_ARGS__}, extent, allocator, properties) {}               \
  buffer(Pointer data, const extent_type& extent, const property_list& properties = {})            \
      : buffer(data, extent, AllocatorT(), properties) {}
  KILN_FROM_POINTER(element*, data, !std::is_const_v<T>)
  KILN_FROM_POINTER(const element*, data, false)
  KILN_FROM_POINTER(std::nullptr_t, data, false)
  KILN_FROM_POINTER(const std::shared_ptr<T>&, data.get(), !std::is_const_v<T>, data)
  KILN_FROM_POINTER(const std::shared_ptr<T[]>&, data.get(), !std::is_const_v<T>, data)
#undef KILN_FROM_POINTER

  template <typename Container, detail::if_container_of<Container, T> = 0, int N = Dimensions,
            std::enable_if_t<N == 1, int> = 0>
  buffer(Container& container, AllocatorT allocator, const property_list& properties = {})
      : buffer(std::data(container), extent_type(std::size(container)), allocator, properties) {}
  template <typename Container, detail::if_container_of<Container, T> = 0, int N = Dimensions,
            std::enable_if_t<N == 1, int> = 0>
  buffer(Container& container, const property_list& properties = {})
      : buffer(container, AllocatorT(), properties) {}

  template <typename Iterator, detail::if_iterator<Iterator> = 0, int N = Dimensions,
            std::enable_if_t<N == 1, int> = 0>
  buffer(Iterator first, Iterator last, AllocatorT allocator, const property_list& properties = {})
      : buffer(copy_of(first, last, allocator, properties)) {}
  template <typename Iterator, detail::if_iterator<Iterator> = 0, int N = Dimensions,
            std::enable_if_t<N == 1, int> = 0>
  buffer(Iterator first, Iterator last, const property_list& properties = {})
      : buffer(first, last, AllocatorT(), properties) {}

  buffer(buffer& parent, const id<Dimensions>& origin, const range<Dimensions>& extent)
      : buffer(detail::internals{},
               parent.sub_buffer(sizeof(T), detail::to_triple(parent.range_, 1),
                                 detail::to_triple(origin, 0), detail::to_triple(extent, 1)),
               extent, parent.allocator_) {}

  friend bool operator==(const buffer& a, const buffer& b) { return a.state_ == b.state_; }
  friend bool operator!=(const buffer& a, const buffer& b) { return a.state_ != b.state_; }

  range<Dimensions> get_range() const { return range_; }
  std::size_t size() const noexcept { return range_.size(); }
  std::size_t get_count() const { return size(); }
  std::size_t get_size() const { return byte_size(); }
  AllocatorT get_allocator() const { return allocator_; }

  template <access_mode Mode = detail::default_access_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler& group) {
    return {*this, group};
  }
  template <access_mode Mode = detail::default_access_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler& group, range<Dimensions> extent,
                                                   id<Dimensions> offset = {}) {
    return {*this, group, extent, offset};
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer> get_access() {
    return {*this};
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer> get_access(range<Dimensions> extent,
                                                                id<Dimensions> offset = {}) {
    return {*this, extent, offset};
  }
  template <typename... Ts>
  auto get_access(Ts&&... arguments) {
    return accessor(*this, std::forward<Ts>(arguments)...);
  }
  template <typename... Ts>
  auto get_host_access(Ts&&... arguments) {
    return host_accessor(*this, std::forward<Ts>(arguments)...);
  }

  template <typename Destination = std::nullptr_t>
  void set_final_data([[maybe_unused]] Destination destination = nullptr) {
    if constexpr (std::is_null_pointer_v<Destination>) {
      set_destination(nullptr);
    } else if constexpr (detail::is_smart_pointer<Destination>) {
      set_destination([weak = std::weak_ptr(destination), count = size()](const void* contents) {
        if (const auto alive = weak.lock()) {
          write_out(contents, count, alive.get());
        }
      });
    } else {
      set_destination([destination, count = size()](const void* contents) {
        write_out(contents, count, destination);
      });
    }
  }

  template <typename U, int N>
  reinterpretation<U, N> reinterpret(range<N> extent) const {
    return detail::internals::make<reinterpretation<U, N>>(
        reinterpreted(extent.size() * sizeof(U)), extent,
        rebound<std::remove_const_t<U>>(allocator_));
  }
  template <typename U, int N = Dimensions,
            std::enable_if_t<N == 1 || (N == Dimensions && sizeof(U) == sizeof(T)), int> = 0>
  reinterpretation<U, N> reinterpret() const {
    if constexpr (N == 1) {
      return reinterpret<U, 1>(range<1>(byte_size() / sizeof(U)));
    } else {
      return reinterpret<U, N>(range_);
    }
  }

private:
  friend detail::internals;
  friend detail::property_owner<buffer>;

  buffer(detail::internals, detail::ref<detail::buffer_state> state, const extent_type& extent,
         const AllocatorT& allocator)
      : buffer_base(std::move(state)), range_(extent), allocator_(allocator) {}
  buffer(detail::buffer_source source, const extent_type& extent, const AllocatorT& allocator,
         const property_list& properties)
      : buffer_base({sizeof(T), alignof(T), std::is_const_v<T>}, detail::to_triple(extent, 1),
                    std::move(source), detail::host_memory_of(allocator), properties),
        range_(extent), allocator_(allocator) {}

  template <typename Iterator>
  static buffer copy_of(Iterator first, Iterator last, const AllocatorT& allocator,
                        const property_list& properties) {
    using category = typename std::iterator_traits<Iterator>::iterator_category;
    if constexpr (std::is_base_of_v<std::forward_iterator_tag, category>) {
      buffer result(extent_type(std::distance(first, last)), allocator, properties);
      for (auto* next = static_cast<element*>(result.initial_contents()); first != last; ++first) {
        ::new (next++) element(*first);
      }
      return result;
    } else {
      const std::vector<element> values(first, last);
      return copy_of(values.begin(), values.end(), allocator, properties);
    }
  }

  template <typename Output>
  static void write_out(const void* contents, std::size_t count, Output output) {
    if constexpr (std::is_pointer_v<Output>) {
      if (output == nullptr || static_cast<const void*>(output) == contents) {
        return;
      }
    }
    if constexpr (std::is_same_v<Output, element*> || std::is_same_v<Output, void*>) {
      __builtin_memmove(static_cast<void*>(output), contents, count * sizeof(T));
    } else {
      for (std::size_t i = 0; i < count; ++i, ++output) {
        *output = static_cast<const T*>(contents)[i];
      }
    }
  }

  extent_type range_;
  AllocatorT allocator_;
};

template <typename Iterator, typename AllocatorT, typename = typename AllocatorT::value_type>
buffer(Iterator, Iterator, AllocatorT, const property_list& = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1, AllocatorT>;
template <typename Iterator>
buffer(Iterator, Iterator, const property_list& = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1>;
template <typename T, int Dimensions, typename AllocatorT,
          typename = typename AllocatorT::value_type>
buffer(const T*, const range<Dimensions>&, AllocatorT, const property_list& = {})
    -> buffer<T, Dimensions, AllocatorT>;
template <typename T, int Dimensions>
buffer(const T*, const range<Dimensions>&, const property_list& = {}) -> buffer<T, Dimensions>;
// With a number or a braced list for its range, a buffer has the default of one dimension.
template <typename T>
buffer(const T*, const range<1>&, const property_list& = {}) -> buffer<T, 1>;
template <typename Container, typename AllocatorT, typename = typename AllocatorT::value_type>
buffer(Container&, AllocatorT, const property_list& = {})
    -> buffer<typename Container::value_type, 1, AllocatorT>;
template <typename Container, detail::if_container_of<Container, void> = 0>
buffer(Container&, const property_list& = {}) -> buffer<typename Container::value_type, 1>;

#define KILN_BUFFER_PROPERTY(name)                                                                 \
  template <typename T, int Dimensions, typename AllocatorT>                                       \
  struct is_property_of<property::buffer::name, buffer<T, Dimensions, AllocatorT>>                 \
      : std::true_type {};
KILN_BUFFER_PROPERTY(use_host_ptr)
KILN_BUFFER_PROPERTY(use_mutex)
KILN_BUFFER_PROPERTY(context_bound)
#undef KILN_BUFFER_PROPERTY

} // namespace sycl

template <typename T, int Dimensions, typename AllocatorT>
struct std::hash<sycl::buffer<T, Dimensions, AllocatorT>>
    : sycl::detail::handle_hash<sycl::detail::buffer_base> {};
