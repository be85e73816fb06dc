// Accessors to buffers: for kernels, for host tasks and for the host.
#pragma once

#include <sycl/runtime/accessor_elements.hpp>
#include <sycl/runtime/buffer.hpp>

namespace sycl {
namespace detail {

/// Laid out as an `abi::accessor_slot`.
struct KILN_API KILN_CAPTURE("accessor") buffer_link {
  buffer_link() = default;
  /// Adds a requirement to `group`, if there is one. Blocks for `target::host_buffer`.
  buffer_link(const buffer_base& source, handler* group, const access_request& request,
              const property_list& properties);

  accessor_state* shared() const noexcept;
  property_list properties() const noexcept;

  void* data = nullptr; ///< The start of the buffer.
  ref<accessor_state> state;
};

template <int Dimensions, access::address_space Space>
struct buffer_window {
  static constexpr auto space = Space;
  static constexpr bool is_dense = false;

  template <typename T>
  T* first() const noexcept {
    return static_cast<T*>(link.data) + skipped;
  }
  const range<Dimensions>& array() const noexcept { return whole; }
  const range<Dimensions>& box() const noexcept { return extent; }
  std::size_t count() const noexcept { return extent.size(); }
  std::size_t identity() const noexcept {
    return reinterpret_cast<std::size_t>(link.state.address());
  }
  accessor_state* shared() const noexcept { return link.shared(); }
  property_list properties() const noexcept { return link.properties(); }

  buffer_link link;
  range<Dimensions> whole;
  range<Dimensions> extent;
  id<Dimensions> offset;
  std::size_t skipped = 0; ///< The linear form of `offset`.
  bool is_placeholder = false;
};

template <int Dimensions, target Target>
using window_for =
    buffer_window<array_dimensions<Dimensions>, Target == target::constant_buffer
                                                    ? access::address_space::constant_space
                                                    : access::address_space::global_space>;

/// A parameter that takes the deduction tags which agree with an accessor's type.
template <access_mode Mode, target Target>
struct matching_tag {
  matching_tag(mode_tag_t<Mode>) {}
  matching_tag(mode_target_tag_t<Mode, Target>) {}
};

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): the accessor classes inherit these.
template <typename Derived, typename DataT, int Dimensions, access_mode Mode, target Target>
class buffer_accessor
    : public accessor_elements<Derived, DataT, Dimensions, Mode, window_for<Dimensions, Target>> {
  static constexpr int rank = array_dimensions<Dimensions>;
  using window = window_for<Dimensions, Target>;
  using base = accessor_elements<Derived, DataT, Dimensions, Mode, window>;
  using tag = matching_tag<Mode, Target>;

  template <typename T, bool IsRanged>
  using if_viewable =
      std::enable_if_t<std::is_same_v<const T, const DataT> && (Dimensions > 0 || !IsRanged) &&
                           (Mode == access_mode::read || !std::is_const_v<T>),
                       int>;

public:
  using typename base::value_type;
  template <access::decorated IsDecorated>
  using accessor_ptr = multi_ptr<value_type, window::space, IsDecorated>;

  buffer_accessor() = default;

  // The buffer, then optionally a handler, a range, an offset, a tag and properties.
#define KILN_CONSTRUCTOR(is_ranged, group, extent, offset, ...)                                    \
  template <typename T, typename Allocator, if_viewable<T, is_ranged> = 0>                         \
  buffer_accessor(buffer<T, rank, Allocator>& source,                                              \
                  __VA_ARGS__ const property_list& properties = {})                                \
      : base(open(source, source.get_range(), group, extent, offset, properties)) {}
#define KILN_CONSTRUCTORS(group, ...)                                                              \
  KILN_CONSTRUCTOR(false, group, everything(source), {}, __VA_ARGS__)                              \
  KILN_CONSTRUCTOR(false, group, everything(source), {}, __VA_ARGS__ tag, )                        \
  KILN_CONSTRUCTOR(true, group, extent, {}, __VA_ARGS__ range<rank> extent, )                      \
  KILN_CONSTRUCTOR(true, group, extent, {}, __VA_ARGS__ range<rank> extent, tag, )                 \
  KILN_CONSTRUCTOR(true, group, extent, offset, __VA_ARGS__ range<rank> extent, id<rank> offset, ) \
  KILN_CONSTRUCTOR(true, group, extent, offset, __VA_ARGS__ range<rank> extent, id<rank> offset,   \
                   tag, )
  KILN_CONSTRUCTORS(nullptr, )
  KILN_CONSTRUCTORS(&group, handler& group, )
#undef KILN_CONSTRUCTORS
#undef KILN_CONSTRUCTOR

  using base::operator=;

  bool is_placeholder() const { return this->state_.is_placeholder; }
  id<rank> get_offset() const { return this->state_.offset; }

  auto get_pointer() const noexcept {
    if constexpr (Target == target::device) {
      return get_multi_ptr<access::decorated::legacy>();
    } else if constexpr (Target == target::constant_buffer) {
      return multi_ptr<DataT, window::space, access::decorated::legacy>(
          static_cast<DataT*>(this->state_.link.data));
    } else {
      return static_cast<value_type*>(this->state_.link.data);
    }
  }
  template <access::decorated IsDecorated>
  accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(static_cast<value_type*>(this->state_.link.data));
  }

protected:
  buffer_accessor(internals, const window& place) : base(place) {}

private:
  template <typename Buffer>
  static range<rank> everything(const Buffer& source) {
    if constexpr (Dimensions == 0) {
      return source.size() == 0 ? 0 : 1;
    } else {
      return source.get_range();
    }
  }

  static window open(const buffer_base& source, const range<rank>& whole, handler* group,
                     const range<rank>& extent, const id<rank>& offset,
                     const property_list& properties) {
    const access_request request{Mode,
                                 Target,
                                 sizeof(DataT),
                                 to_triple(whole, 1),
                                 to_triple(extent, 1),
                                 to_triple(offset, 0)};
    return {{source, group, request, properties},
            whole,
            extent,
            offset,
            linearize(offset, whole),
            group == nullptr && Target != target::host_buffer};
  }
};
// NOLINTEND(bugprone-crtp-constructor-accessibility)

template <typename T>
struct identity_of {
  using type = T;
};
/// A parameter from which nothing is deduced.
template <typename T>
using given = typename identity_of<T>::type;

} // namespace detail

template <typename DataT, int Dimensions, access_mode Mode, target Target,
          access::placeholder IsPlaceholder>
class accessor
    : public detail::buffer_accessor<accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>,
                                     DataT, Dimensions, Mode, Target> {
  using base = typename accessor::buffer_accessor;

public:
  using base::base;
  using base::operator=;

  accessor() = default;
  template <typename T, access_mode OtherMode, access::placeholder OtherPlaceholder,
            std::enable_if_t<detail::accessor_converts<T, OtherMode, DataT, Mode>, int> = 0>
  accessor(const accessor<T, Dimensions, OtherMode, Target, OtherPlaceholder>& other)
      : base(detail::internals{}, detail::internals::state(other)) {}
};

template <typename DataT, int Dimensions, access_mode Mode>
class host_accessor : public detail::buffer_accessor<host_accessor<DataT, Dimensions, Mode>, DataT,
                                                     Dimensions, Mode, target::host_buffer> {
  using base = typename host_accessor::buffer_accessor;

public:
  using base::base;
  using base::operator=;

  host_accessor() = default;
  template <typename T, access_mode OtherMode,
            std::enable_if_t<detail::accessor_converts<T, OtherMode, DataT, Mode>, int> = 0>
  host_accessor(const host_accessor<T, Dimensions, OtherMode>& other)
      : base(detail::internals{}, detail::internals::state(other)) {}
};

#define KILN_GUIDES_AFTER(Accessor, ...)                                                           \
  template <typename T, int N, typename Allocator>                                                 \
  Accessor(buffer<T, N, Allocator>&, __VA_ARGS__ const property_list& = {}) -> Accessor<T, N>;     \
  template <typename T, int N, typename Allocator, access_mode Mode>                               \
  Accessor(buffer<T, N, Allocator>&, __VA_ARGS__ mode_tag_t<Mode>, const property_list& = {})      \
      -> Accessor<T, N, Mode>;
#define KILN_TARGET_GUIDE_AFTER(Accessor, ...)                                                     \
  template <typename T, int N, typename Allocator, access_mode Mode, target Target>                \
  Accessor(buffer<T, N, Allocator>&, __VA_ARGS__ mode_target_tag_t<Mode, Target>,                  \
           const property_list& = {}) -> Accessor<T, N, Mode, Target>;
#define KILN_GUIDES(declare, Accessor)                                                             \
  KILN_RANGED_GUIDES(declare, Accessor, ) KILN_RANGED_GUIDES(declare, Accessor, handler&, )
#define KILN_RANGED_GUIDES(declare, Accessor, ...)                                                 \
  declare(Accessor, __VA_ARGS__) declare(Accessor, __VA_ARGS__ detail::given<range<N>>, )          \
      declare(Accessor, __VA_ARGS__ detail::given<range<N>>, detail::given<id<N>>, )
KILN_GUIDES(KILN_GUIDES_AFTER, accessor)
KILN_GUIDES(KILN_TARGET_GUIDE_AFTER, accessor)
KILN_GUIDES(KILN_GUIDES_AFTER, host_accessor)
#undef KILN_RANGED_GUIDES
#undef KILN_GUIDES
#undef KILN_TARGET_GUIDE_AFTER
#undef KILN_GUIDES_AFTER

template <typename T, int N, access_mode Mode, target Target, access::placeholder IsPlaceholder>
struct is_property_of<property::no_init, accessor<T, N, Mode, Target, IsPlaceholder>>
    : std::true_type {};
template <typename T, int N, access_mode Mode>
struct is_property_of<property::no_init, host_accessor<T, N, Mode>> : std::true_type {};

} // namespace sycl

template <typename T, int N, sycl::access_mode Mode, sycl::target Target,
          sycl::access::placeholder IsPlaceholder>
struct std::hash<sycl::accessor<T, N, Mode, Target, IsPlaceholder>> : sycl::detail::accessor_hash {
};
template <typename T, int N, sycl::access_mode Mode>
struct std::hash<sycl::host_accessor<T, N, Mode>> : sycl::detail::accessor_hash {};
