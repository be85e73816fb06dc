// Sampled and unsampled images: buffers of bytes with a layout of pixels.
#pragma once

#include <sycl/runtime/image_accessor.hpp>

namespace sycl {
namespace detail {

template <int Dimensions, typename Allocator>
class image_base : public property_owner<image_base<Dimensions, Allocator>> {
protected:
  /// A one-dimensional image has no pitch, so nothing converts to this type for it.
  using pitch_type =
      std::conditional_t<Dimensions == 1, no_conversion, range<array_dimensions<Dimensions - 1>>>;

public:
  friend bool operator==(const image_base& a, const image_base& b) {
    return a.state_.bytes == b.state_.bytes;
  }
  friend bool operator!=(const image_base& a, const image_base& b) { return !(a == b); }

  range<Dimensions> get_range() const { return leading<Dimensions>(state_.layout.extent.data()); }
  pitch_type get_pitch() const { return leading<Dimensions - 1>(&state_.layout.strides[1]); }
  std::size_t byte_size() const noexcept { return state_.layout.byte_size(); }
  std::size_t size() const noexcept { return state_.layout.size(); }
  Allocator get_allocator() const { return state_.bytes.get_allocator(); }

protected:
  friend internals;
  friend property_owner<image_base>;

  template <typename Data>
  image_base(const Data& data, const image_layout& layout, const Allocator& allocator,
             const property_list& properties)
      : state_{{bytes_of(data), layout.byte_size(), allocator, properties}, layout, properties} {}

  static image_layout lay_out(image_format format, range<Dimensions> extent, std::nullptr_t) {
    return {format, Dimensions, &extent[0], nullptr};
  }
  static image_layout lay_out(image_format format, range<Dimensions> extent, pitch_type pitch) {
    return {format, Dimensions, &extent[0], &pitch[0]};
  }
  const property_list& properties() const noexcept { return state_.properties; }

  struct {
    buffer<std::byte, 1, Allocator> bytes;
    image_layout layout;
    property_list properties;

    const void* address() const noexcept {
      return internals::state<const buffer_base>(bytes).address();
    }
  } state_;

private:
  template <int Count>
  static range<Count> leading(const std::size_t* values) {
    range<Count> result;
    for (int d = 0; d < Count; ++d) {
      result[d] = values[d];
    }
    return result;
  }

  static std::nullptr_t bytes_of(std::nullptr_t) { return nullptr; }
  static std::byte* bytes_of(void* data) { return static_cast<std::byte*>(data); }
  static const std::byte* bytes_of(const void* data) { return static_cast<const std::byte*>(data); }
  template <typename Void>
  static std::shared_ptr<std::byte> bytes_of(const std::shared_ptr<Void>& data) {
    // A sampled image has no accessor that writes.
    return {data, const_cast<std::byte*>(bytes_of(data.get()))};
  }
};

} // namespace detail

// Each constructor exists with and without a pitch, and with and without an allocator.
#define KILN_IMAGE_CONSTRUCTORS(Image, data, body, ...)                                            \
  KILN_IMAGE_CONSTRUCTOR(Image, data, nullptr, body, __VA_ARGS__, const range<Dimensions>& extent) \
  KILN_IMAGE_CONSTRUCTOR(Image, data, pitch, body, __VA_ARGS__, const range<Dimensions>& extent,   \
                         const typename base::pitch_type& pitch)
#define KILN_IMAGE_CONSTRUCTOR(Image, data, pitch, body, ...)                                      \
  Image(__VA_ARGS__, AllocatorT allocator, const property_list& properties = {})                   \
      : base(data, base::lay_out(format, extent, pitch), allocator, properties) {                  \
    body;                                                                                          \
  }                                                                                                \
  Image(__VA_ARGS__, const property_list& properties = {})                                         \
      : base(data, base::lay_out(format, extent, pitch), AllocatorT(), properties) {               \
    body;                                                                                          \
  }

template <int Dimensions, typename AllocatorT>
class unsampled_image : public detail::image_base<Dimensions, AllocatorT> {
  using base = detail::image_base<Dimensions, AllocatorT>;

public:
  KILN_IMAGE_CONSTRUCTORS(unsampled_image, nullptr, , image_format format)
  KILN_IMAGE_CONSTRUCTORS(unsampled_image, data, , void* data, image_format format)
  KILN_IMAGE_CONSTRUCTORS(unsampled_image, data, , std::shared_ptr<void>& data, image_format format)

  template <typename DataT, access_mode Mode = detail::default_access_mode<DataT>,
            image_target Target = image_target::device>
  unsampled_image_accessor<DataT, Dimensions, Mode, Target>
  get_access(handler& group, const property_list& properties = {}) {
    return {*this, group, properties};
  }
  template <typename DataT, access_mode Mode = detail::default_access_mode<DataT>>
  host_unsampled_image_accessor<DataT, Dimensions, Mode>
  get_host_access(const property_list& properties = {}) {
    return {*this, properties};
  }

  template <typename Destination = std::nullptr_t>
  void set_final_data(Destination destination = nullptr) {
    using bytes = std::conditional_t<std::is_pointer_v<Destination>, void*, Destination>;
    this->state_.bytes.set_final_data(static_cast<bytes>(destination));
  }
  void set_write_back(bool enabled = true) { this->state_.bytes.set_write_back(enabled); }
};

template <int Dimensions, typename AllocatorT>
class sampled_image : public detail::image_base<Dimensions, AllocatorT> {
  using base = detail::image_base<Dimensions, AllocatorT>;

public:
  KILN_IMAGE_CONSTRUCTORS(sampled_image, data, this->state_.layout.sampler = sampler,
                          const void* data, image_format format, image_sampler sampler)
  KILN_IMAGE_CONSTRUCTORS(sampled_image, data, this->state_.layout.sampler = sampler,
                          std::shared_ptr<const void>& data, image_format format,
                          image_sampler sampler)

  template <typename DataT, image_target Target = image_target::device>
  sampled_image_accessor<DataT, Dimensions, Target>
  get_access(handler& group, const property_list& properties = {}) {
    return {*this, group, properties};
  }
  template <typename DataT>
  host_sampled_image_accessor<DataT, Dimensions>
  get_host_access(const property_list& properties = {}) {
    return {*this, properties};
  }
};

#undef KILN_IMAGE_CONSTRUCTOR
#undef KILN_IMAGE_CONSTRUCTORS

#define KILN_IMAGE_PROPERTY(name)                                                                  \
  template <int N, typename Allocator>                                                             \
  struct is_property_of<property::image::name, sampled_image<N, Allocator>> : std::true_type {};   \
  template <int N, typename Allocator>                                                             \
  struct is_property_of<property::image::name, unsampled_image<N, Allocator>> : std::true_type {};
KILN_IMAGE_PROPERTY(use_host_ptr)
KILN_IMAGE_PROPERTY(use_mutex)
KILN_IMAGE_PROPERTY(context_bound)
#undef KILN_IMAGE_PROPERTY

} // namespace sycl

template <int N, typename Allocator>
struct std::hash<sycl::sampled_image<N, Allocator>>
    : sycl::detail::handle_hash<sycl::detail::image_base<N, Allocator>> {};
template <int N, typename Allocator>
struct std::hash<sycl::unsampled_image<N, Allocator>>
    : sycl::detail::handle_hash<sycl::detail::image_base<N, Allocator>> {};
