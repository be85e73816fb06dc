// Accessors to images. No device has aspect::image, so they work on the host and in host tasks.
#pragma once

#include <sycl/runtime/accessor.hpp>
#include <sycl/runtime/image_format.hpp>

namespace sycl {

using image_allocator = buffer_allocator<std::byte>;

template <int Dimensions = 1, typename AllocatorT = image_allocator>
class sampled_image;
template <int Dimensions = 1, typename AllocatorT = image_allocator>
class unsampled_image;

namespace detail {

template <typename DataT, int Dimensions, access_mode Mode, target Target, bool IsSampled>
class image_accessor
    : public property_owner<image_accessor<DataT, Dimensions, Mode, Target, IsSampled>> {
public:
  using value_type = accessed_type<DataT, Mode>;
  using reference = value_type&;
  using const_reference = const DataT&;

  friend bool operator==(const image_accessor& a, const image_accessor& b) {
    return a.bytes_ == b.bytes_;
  }
  friend bool operator!=(const image_accessor& a, const image_accessor& b) { return !(a == b); }

  std::size_t size() const noexcept { return layout_.size(); }

  template <typename Coordinates>
  DataT read(const Coordinates& place) const noexcept {
    static_assert(Mode != access_mode::write, "this image accessor cannot read");
    const pixel color = IsSampled ? layout_.sample(bytes_.get_pointer(), to_point(place))
                                  : layout_.read(bytes_.get_pointer(), to_point(place));
    using channel = typename DataT::element_type;
    return {channel(color[0]), channel(color[1]), channel(color[2]), channel(color[3])};
  }
  template <typename Coordinates>
  void write(const Coordinates& place, const DataT& color) const {
    static_assert(Mode != access_mode::read, "this image accessor cannot write");
    layout_.write(bytes_.get_pointer(), to_point(place),
                  {double(color[0]), double(color[1]), double(color[2]), double(color[3])});
  }

protected:
  template <typename Image, typename... Arguments>
  image_accessor(internals, Image& source, Arguments&... arguments)
      : bytes_(usable(internals::state(source)).bytes, arguments...),
        layout_(internals::state(source).layout) {}
  template <typename T, access_mode OtherMode>
  image_accessor(const image_accessor<T, Dimensions, OtherMode, Target, IsSampled>& other)
      : bytes_(other.bytes_), layout_(other.layout_) {}

private:
  template <typename, int, access_mode, target, bool>
  friend class image_accessor;
  friend property_owner<image_accessor>;
  friend struct image_accessor_hash;

  template <typename State>
  static State& usable(State& image_state) {
    if constexpr (Target == target::device) {
      refuse_device_image();
    }
    return image_state;
  }
  template <typename Coordinates>
  static image_point to_point(const Coordinates& place) {
    if constexpr (Dimensions == 1) {
      return {double(place)};
    } else {
      image_point point{};
      for (int d = 0; d < Dimensions; ++d) {
        point[d] = place[d];
      }
      return point;
    }
  }
  property_list properties() const noexcept { return internals::state(bytes_).properties(); }

  accessor<std::byte, 1, Mode, Target == target::device ? target::host_task : Target> bytes_;
  image_layout layout_;
};

struct image_accessor_hash {
  template <typename Accessor>
  std::size_t operator()(const Accessor& pixels) const noexcept {
    return accessor_hash()(pixels.bytes_);
  }
};

constexpr target to_target(image_target place) {
  return place == image_target::device ? target::device : target::host_task;
}

} // namespace detail

template <typename DataT, int Dimensions, access_mode Mode,
          image_target Target = image_target::device>
class unsampled_image_accessor
    : public detail::image_accessor<DataT, Dimensions, Mode, detail::to_target(Target), false> {
  using base = typename unsampled_image_accessor::image_accessor;

public:
  template <typename Allocator>
  unsampled_image_accessor(unsampled_image<Dimensions, Allocator>& source, handler& group,
                           const property_list& properties = {})
      : base({}, source, group, properties) {}
  template <typename T, std::enable_if_t<detail::accessor_converts<T, Mode, DataT, Mode>, int> = 0>
  unsampled_image_accessor(const unsampled_image_accessor<T, Dimensions, Mode, Target>& other)
      : base(other) {}
};

template <typename DataT, int Dimensions = 1, access_mode Mode = detail::default_access_mode<DataT>>
class host_unsampled_image_accessor
    : public detail::image_accessor<DataT, Dimensions, Mode, target::host_buffer, false> {
  using base = typename host_unsampled_image_accessor::image_accessor;

public:
  template <typename Allocator>
  host_unsampled_image_accessor(unsampled_image<Dimensions, Allocator>& source,
                                const property_list& properties = {})
      : base({}, source, properties) {}
  template <typename T, access_mode OtherMode,
            std::enable_if_t<detail::accessor_converts<T, OtherMode, DataT, Mode>, int> = 0>
  host_unsampled_image_accessor(
      const host_unsampled_image_accessor<T, Dimensions, OtherMode>& other)
      : base(other) {}
};

template <typename DataT, int Dimensions, image_target Target = image_target::device>
class sampled_image_accessor : public detail::image_accessor<DataT, Dimensions, access_mode::read,
                                                             detail::to_target(Target), true> {
  using base = typename sampled_image_accessor::image_accessor;

public:
  template <typename Allocator>
  sampled_image_accessor(sampled_image<Dimensions, Allocator>& source, handler& group,
                         const property_list& properties = {})
      : base({}, source, group, properties) {}
  template <typename T, std::enable_if_t<std::is_same_v<const T, const DataT>, int> = 0>
  sampled_image_accessor(const sampled_image_accessor<T, Dimensions, Target>& other)
      : base(other) {}
};

template <typename DataT, int Dimensions>
class host_sampled_image_accessor
    : public detail::image_accessor<DataT, Dimensions, access_mode::read, target::host_buffer,
                                    true> {
  using base = typename host_sampled_image_accessor::image_accessor;

public:
  template <typename Allocator>
  host_sampled_image_accessor(sampled_image<Dimensions, Allocator>& source,
                              const property_list& properties = {})
      : base({}, source, properties) {}
  template <typename T, std::enable_if_t<std::is_same_v<const T, const DataT>, int> = 0>
  host_sampled_image_accessor(const host_sampled_image_accessor<T, Dimensions>& other)
      : base(other) {}
};

template <typename T, int N, access_mode Mode, image_target Target>
struct is_property_of<property::no_init, unsampled_image_accessor<T, N, Mode, Target>>
    : std::true_type {};
template <typename T, int N, access_mode Mode>
struct is_property_of<property::no_init, host_unsampled_image_accessor<T, N, Mode>>
    : std::true_type {};

} // namespace sycl

template <typename T, int N, sycl::access_mode Mode, sycl::image_target Target>
struct std::hash<sycl::unsampled_image_accessor<T, N, Mode, Target>>
    : sycl::detail::image_accessor_hash {};
template <typename T, int N, sycl::access_mode Mode>
struct std::hash<sycl::host_unsampled_image_accessor<T, N, Mode>>
    : sycl::detail::image_accessor_hash {};
template <typename T, int N, sycl::image_target Target>
struct std::hash<sycl::sampled_image_accessor<T, N, Target>> : sycl::detail::image_accessor_hash {};
template <typename T, int N>
struct std::hash<sycl::host_sampled_image_accessor<T, N>> : sycl::detail::image_accessor_hash {};
