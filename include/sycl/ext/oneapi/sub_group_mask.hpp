// sycl_ext_oneapi_sub_group_mask: one bit for each work-item of a sub-group.
#pragma once

#include <sycl/detail/config.hpp>
#include <sycl/numeric/elementwise.hpp>
#include <sycl/work/group.hpp>

namespace sycl::ext::oneapi {

struct sub_group_mask {
  static constexpr std::size_t max_bits = 64;

  struct reference {
    reference(const reference&) = default;
    reference& operator=(bool value) {
      mask_.set(place_, value);
      return *this;
    }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies a bit.
    reference& operator=(const reference& other) { return *this = static_cast<bool>(other); }
    operator bool() const { return mask_.test(place_); }
    bool operator~() const { return !*this; }
    reference& flip() { return *this = !*this; }

  private:
    friend sub_group_mask;
    reference(sub_group_mask& mask, id<1> place) : mask_(mask), place_(place) {}

    sub_group_mask& mask_;
    id<1> place_;
  };

  sub_group_mask() : size_(__kiln_device_sub_group_size()) {}
  sub_group_mask(unsigned long long bits) : sub_group_mask() { assign(bits); }
  template <typename T, std::size_t N>
  sub_group_mask(const marray<T, N>& words) : sub_group_mask() {
    insert_bits(words);
  }

  bool operator[](id<1> place) const { return test(place); }
  reference operator[](id<1> place) { return {*this, place}; }
  bool test(id<1> place) const { return (bits_ & up(1, place)) != 0; }

  bool all() const { return bits_ == every_bit(); }
  bool any() const { return bits_ != 0; }
  bool none() const { return bits_ == 0; }
  std::uint32_t count() const { return static_cast<std::uint32_t>(__builtin_popcountll(bits_)); }
  std::uint32_t size() const { return size_; }
  id<1> find_low() const { return any() ? std::uint32_t(__builtin_ctzll(bits_)) : size_; }
  id<1> find_high() const { return any() ? std::uint32_t(63 - __builtin_clzll(bits_)) : size_; }

  template <typename T>
  void insert_bits(const T& bits, id<1> place = 0) {
    if constexpr (detail::is_array<T>) {
      KILN_FOR_ELEMENTS(i, T::size()) { insert_bits(bits[i], place + i * 8 * sizeof bits[i]); }
    } else {
      using word = detail::bits_of<T>;
      assign((bits_ & ~up(static_cast<word>(-1), place)) | up(static_cast<word>(bits), place));
    }
  }
  template <typename T>
  void extract_bits(T& bits, id<1> place = 0) const {
    if constexpr (detail::is_array<T>) {
      KILN_FOR_ELEMENTS(i, T::size()) { extract_bits(bits[i], place + i * 8 * sizeof bits[i]); }
    } else {
      bits = static_cast<T>(down(bits_, place));
    }
  }

  void set() { bits_ = every_bit(); }
  void set(id<1> place, bool value = true) {
    assign(value ? bits_ | up(1, place) : bits_ & ~up(1, place));
  }
  void reset() { bits_ = 0; }
  void reset(id<1> place) { set(place, false); }
  void reset_low() { reset(find_low()); }
  void reset_high() { reset(find_high()); }
  void flip() { assign(~bits_); }
  void flip(id<1> place) { assign(bits_ ^ up(1, place)); }

  bool operator==(const sub_group_mask& other) const { return bits_ == other.bits_; }
  bool operator!=(const sub_group_mask& other) const { return bits_ != other.bits_; }
  sub_group_mask operator~() const { return {~bits_, size_}; }

#define KILN_MASK_OPERATOR(op, Operand, value)                                                     \
  sub_group_mask operator op(Operand operand) const { return {value, size_}; }                     \
  sub_group_mask& operator op##=(Operand operand) { return *this = *this op operand; }
  KILN_MASK_OPERATOR(&, const sub_group_mask&, (bits_ & operand.bits_))
  KILN_MASK_OPERATOR(|, const sub_group_mask&, bits_ | operand.bits_)
  KILN_MASK_OPERATOR(^, const sub_group_mask&, bits_ ^ operand.bits_)
  KILN_MASK_OPERATOR(<<, std::size_t, up(bits_, operand))
  KILN_MASK_OPERATOR(>>, std::size_t, down(bits_, operand))
#undef KILN_MASK_OPERATOR

private:
  friend detail::factory;
  sub_group_mask(std::uint64_t bits, std::uint32_t size) : size_(size) { assign(bits); }

  static std::uint64_t up(std::uint64_t bits, std::size_t by) { return by < 64 ? bits << by : 0; }
  static std::uint64_t down(std::uint64_t bits, std::size_t by) { return by < 64 ? bits >> by : 0; }
  std::uint64_t every_bit() const { return up(1, size_) - 1; }
  void assign(std::uint64_t bits) { bits_ = bits & every_bit(); }

  std::uint64_t bits_ = 0; ///< Zero from bit `size_` upwards.
  std::uint32_t size_;
};

template <typename Group, std::enable_if_t<detail::is_sub_group<Group>, int> = 0>
sub_group_mask group_ballot(Group, bool predicate = true) {
  __kiln_device_sub_group_barrier();
  return detail::factory::make<sub_group_mask>(__kiln_device_sub_group_ballot(predicate),
                                               __kiln_device_sub_group_size());
}

} // namespace sycl::ext::oneapi
