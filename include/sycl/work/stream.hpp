// sycl::stream. A kernel only records values; the host formats them, so kernels stay small.
#pragma once

#include <sycl/runtime/property_list.hpp>
#include <sycl/work/nd_item.hpp>
#include <sycl/work/stream_log.hpp>

#include <functional>

namespace sycl {

class half;
template <typename DataT, int NumElements>
class vec;

inline constexpr stream_manipulator flush = stream_manipulator::flush;
inline constexpr stream_manipulator dec = stream_manipulator::dec;
inline constexpr stream_manipulator hex = stream_manipulator::hex;
inline constexpr stream_manipulator oct = stream_manipulator::oct;
inline constexpr stream_manipulator noshowbase = stream_manipulator::noshowbase;
inline constexpr stream_manipulator showbase = stream_manipulator::showbase;
inline constexpr stream_manipulator noshowpos = stream_manipulator::noshowpos;
inline constexpr stream_manipulator showpos = stream_manipulator::showpos;
inline constexpr stream_manipulator endl = stream_manipulator::endl;
inline constexpr stream_manipulator fixed = stream_manipulator::fixed;
inline constexpr stream_manipulator scientific = stream_manipulator::scientific;
inline constexpr stream_manipulator hexfloat = stream_manipulator::hexfloat;
inline constexpr stream_manipulator defaultfloat = stream_manipulator::defaultfloat;

namespace detail {

/// Appends the calling work-item's records to a log.
class stream_writer {
public:
  explicit stream_writer(const stream_log& log) noexcept : log_(log) {}

  void put(stream_entry entry, std::uint64_t payload) const {
    const std::uint64_t index = __atomic_fetch_add(&log_.records->tag, 1, __ATOMIC_RELAXED);
    const std::uint64_t owner =
        query_linear<3, __kiln_device_global_id, __kiln_device_global_size>();
    if (index < log_.capacity)
      log_.records[1 + index] = {
          owner << stream_record::entry_bits | static_cast<std::uint8_t>(entry), payload};
  }

  template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_same_v<T, half> ||
                                             (std::is_enum_v<T> && std::is_convertible_v<T, int>),
                                         int> = 0>
  void write(const T& value) const {
    if constexpr (std::is_same_v<T, bool>)
      put(stream_entry::boolean, value);
    else if constexpr (std::is_same_v<T, char>)
      put(stream_entry::character, static_cast<unsigned char>(value));
    else if constexpr (std::is_enum_v<T>)
      write(+value);
    else if constexpr (std::is_same_v<T, double>)
      put(stream_entry::float_64, __builtin_bit_cast(std::uint64_t, value));
    else if constexpr (!std::is_integral_v<T>)
      put(stream_entry::float_32, __builtin_bit_cast(std::uint32_t, static_cast<float>(value)));
    else if constexpr (std::is_unsigned_v<T>)
      put(stream_entry::unsigned_64, value);
    else
      put(sizeof(T) == 8   ? stream_entry::signed_64
          : sizeof(T) == 4 ? stream_entry::signed_32
                           : stream_entry::signed_16,
          static_cast<std::uint64_t>(static_cast<std::int64_t>(value)));
  }

  void write(const char* text) const {
    auto entry = stream_entry::text;
    do {
      std::uint64_t characters = 0;
      for (int shift = 0; shift < 64 && *text != 0; shift += 8)
        characters |= std::uint64_t{static_cast<unsigned char>(*text++)} << shift;
      put(entry, characters);
      entry = stream_entry::more_text;
    } while (*text != 0);
  }

  void write(const volatile void* pointer) const {
    put(stream_entry::pointer, reinterpret_cast<std::uintptr_t>(pointer));
  }

  template <typename T, access::address_space Space, access::decorated IsDecorated>
  void write(const multi_ptr<T, Space, IsDecorated>& pointer) const {
    write(static_cast<const volatile void*>(pointer.get()));
  }

  template <typename T, int Count>
  void write(const vec<T, Count>& values) const {
    write_elements(values, Count);
  }
  template <int Dimensions>
  void write(const id<Dimensions>& point) const {
    write_elements(point, Dimensions);
  }
  template <int Dimensions>
  void write(const range<Dimensions>& extent) const {
    write_elements(extent, Dimensions);
  }

  template <int Dimensions, bool WithOffset>
  void write(const item<Dimensions, WithOffset>& place) const {
    write_fields("item(id: ", place.get_id(), ", range: ", place.get_range(), ")");
  }
  template <int Dimensions>
  void write(const nd_range<Dimensions>& space) const {
    write_fields("nd_range(global: ", space.get_global_range(),
                 ", local: ", space.get_local_range(), ", offset: ", space.get_offset(), ")");
  }
  template <int Dimensions>
  void write(const nd_item<Dimensions>& place) const {
    write_fields("nd_item(global: ", place.get_global_id(), ", local: ", place.get_local_id(), ")");
  }
  template <int Dimensions>
  void write(const group<Dimensions>& g) const {
    write_fields("group(id: ", g.get_group_id(), ", groups: ", g.get_group_range(),
                 ", local: ", g.get_local_range(), ")");
  }
  template <int Dimensions>
  void write(const h_item<Dimensions>& place) const {
    write_fields("h_item(global: ", place.get_global_id(),
                 ", logical: ", place.get_logical_local_id(),
                 ", physical: ", place.get_physical_local_id(), ")");
  }

private:
  template <typename Values>
  void write_elements(const Values& values, int count) const {
    for (int i = 0; i < count; ++i) {
      put(stream_entry::punctuation, i == 0 ? '{' : ',' | ' ' << 8);
      write(values[i]);
    }
    put(stream_entry::punctuation, '}');
  }

  template <typename... Fields>
  void write_fields(const Fields&... fields) const {
    (write(fields), ...);
  }

  stream_log log_;
};

struct stream_parameter {
  stream_entry entry;
  int value;
};

/// A manipulator as an operand. It is a temporary, so its destructor marks the statement's end.
class stream_setting {
public:
  stream_setting(stream_manipulator manipulator) noexcept
      : entry_(stream_entry::manipulator), value_(static_cast<int>(manipulator)) {}
  stream_setting(stream_parameter parameter) noexcept
      : entry_(parameter.entry), value_(parameter.value) {}
  stream_setting(const stream_setting&) = delete;
  stream_setting& operator=(const stream_setting&) = delete;
  ~stream_setting() {
    if (applied_to_.records != nullptr)
      stream_writer(applied_to_).put(stream_entry::end_of_statement, 0);
  }

  void apply(const stream_log& log) const {
    stream_writer(log).put(entry_, static_cast<std::uint64_t>(value_));
    const bool is_flush = entry_ == stream_entry::manipulator &&
                          (value_ == static_cast<int>(flush) || value_ == static_cast<int>(endl));
    if (!is_flush)
      applied_to_ = log;
  }

private:
  stream_entry entry_;
  int value_;
  mutable stream_log applied_to_{};
};

struct stream_state final : counted {
  explicit stream_state(const property_list& list) : properties(list) {}
  property_list properties;
};

} // namespace detail

inline detail::stream_parameter setprecision(int precision) {
  return {detail::stream_entry::precision, precision};
}
inline detail::stream_parameter setw(int width) { return {detail::stream_entry::width, width}; }

/// A work-item's output is not limited to its buffer size, only by the total.
class stream : public detail::handle<stream, detail::stream_state> {
public:
  stream(std::size_t total_buffer_size, std::size_t work_item_buffer_size, handler& cgh,
         const property_list& properties = {})
      : handle(detail::ref<detail::stream_state>(new detail::stream_state(properties))),
        log_(detail::open_stream_log(cgh, total_buffer_size)), size_(total_buffer_size),
        work_item_size_(work_item_buffer_size) {}

  std::size_t size() const noexcept { return size_; }
  std::size_t get_size() const { return size_; }
  std::size_t get_work_item_buffer_size() const { return work_item_size_; }
  std::size_t get_max_statement_size() const { return work_item_size_; }

  template <typename Property>
  bool has_property() const noexcept {
    return state_->properties.has_property<Property>();
  }
  template <typename Property>
  Property get_property() const {
    return state_->properties.get_property<Property>();
  }

  template <typename T, typename = decltype(std::declval<detail::stream_writer>().write(
                            std::declval<const T&>()))>
  friend const stream& operator<<(const stream& out, const T& value) {
    detail::stream_writer(out.log_).write(value);
    return out; // NOLINT(bugprone-return-const-ref-from-parameter): the specification's signature
  }
  friend const stream& operator<<(const stream& out, const detail::stream_setting& setting) {
    setting.apply(out.log_);
    return out; // NOLINT(bugprone-return-const-ref-from-parameter): the specification's signature
  }

private:
  detail::stream_log log_;
  std::size_t size_;
  std::size_t work_item_size_;
};

} // namespace sycl

template <>
struct std::hash<sycl::stream> : sycl::detail::handle_hash<sycl::stream> {};
