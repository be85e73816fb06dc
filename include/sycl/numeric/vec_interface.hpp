// The members that a vec and its swizzles share.
#pragma once

#include <sycl/numeric/convert.hpp>
#include <sycl/numeric/operators.hpp>
#include <sycl/runtime/access.hpp>

namespace sycl {

template <typename DataT, int NumElements>
class vec;
template <typename ElementType, access::address_space Space, access::decorated DecorateAddress>
class multi_ptr;

// clang-format off
#define KILN_VEC_ELEMENT_NAMES(X)                                                                  \
  X(x, 0)  X(y, 1)  X(z, 2)   X(w, 3)   X(r, 0)   X(g, 1)   X(b, 2)   X(a, 3)                      \
  X(s0, 0) X(s1, 1) X(s2, 2)  X(s3, 3)  X(s4, 4)  X(s5, 5)  X(s6, 6)  X(s7, 7)                     \
  X(s8, 8) X(s9, 9) X(sA, 10) X(sB, 11) X(sC, 12) X(sD, 13) X(sE, 14) X(sF, 15)
// clang-format on

struct elem {
#define KILN_ELEMENT_INDEX(name, index) static constexpr int name = index;
  KILN_VEC_ELEMENT_NAMES(KILN_ELEMENT_INDEX)
#undef KILN_ELEMENT_INDEX
};

namespace detail {

constexpr bool is_vec_size(int size) { return (size >= 1 && size <= 4) || size == 8 || size == 16; }

/// A vec of three elements has room for four.
constexpr int padded_size(int size) { return size == 3 ? 4 : size; }

/// `Derived` has `operator[]`, and `view<I...>()`, which swizzles without checking.
template <typename Derived, typename DataT, int NumElements>
class vec_interface : public array_operators::base<vec_interface<Derived, DataT, NumElements>> {
  vec_interface() = default;
  friend Derived;

  constexpr Derived& self() { return static_cast<Derived&>(*this); }
  constexpr const Derived& self() const { return static_cast<const Derived&>(*this); }

  template <int First, int Step, typename Self, int... I>
  static constexpr auto half_of(Self& whole, std::integer_sequence<int, I...>) {
    static_assert(NumElements > 1, "a vec of one element has no halves");
    return whole.template view<(First + Step * I)...>();
  }

  template <int Index, typename Self>
  static constexpr auto& named(Self& whole) {
    static_assert(Index < NumElements, "this vec has no element of that name");
    return whole[Index];
  }

  template <int... I>
  using if_swizzle =
      std::enable_if_t<is_vec_size(sizeof...(I)) && ((I >= 0 && I < NumElements) && ...), int>;

public:
  using element_type = DataT;
  using value_type = DataT;
  using kiln_array = vec<DataT, NumElements>;

  static constexpr std::size_t size() noexcept { return NumElements; }
  static constexpr std::size_t byte_size() noexcept {
    return sizeof(DataT) * padded_size(NumElements);
  }
  constexpr std::size_t get_count() const { return size(); }
  constexpr std::size_t get_size() const { return byte_size(); }

  constexpr operator std::conditional_t<NumElements == 1, DataT, no_scalar>() const {
    return self()[0];
  }

  template <typename T, typename U = DataT,
            std::enable_if_t<NumElements == 1 && !std::is_same_v<T, U> && !is_array<T>, int> = 0,
            typename = decltype(static_cast<T>(std::declval<U>()))>
  explicit constexpr operator T() const {
    return static_cast<T>(self()[0]);
  }

  template <typename ConvertT, rounding_mode RoundingMode = rounding_mode::automatic>
  vec<ConvertT, NumElements> convert() const {
    vec<ConvertT, NumElements> result{};
    KILN_FOR_ELEMENTS(i, NumElements) {
      result[i] = detail::convert<ConvertT, RoundingMode>(self()[i]);
    }
    return result;
  }

  template <typename AsT>
  AsT as() const {
    return __builtin_bit_cast(AsT, kiln_array(self()));
  }

  void store(std::size_t offset, DataT* ptr) const {
    KILN_FOR_ELEMENTS(i, NumElements) { ptr[offset * NumElements + i] = self()[i]; }
  }
  template <access::address_space Space, access::decorated IsDecorated>
  void store(std::size_t offset, multi_ptr<DataT, Space, IsDecorated> ptr) const {
    store(offset, ptr.get());
  }

#define KILN_VEC_MEMBER(head, ...)                                                                 \
  head { return __VA_ARGS__; }                                                                     \
  head const { return __VA_ARGS__; }

  template <int... I, if_swizzle<I...> = 0>
  constexpr auto swizzle() {
    return self().template view<I...>();
  }
  template <int... I, if_swizzle<I...> = 0>
  constexpr auto swizzle() const {
    return self().template view<I...>();
  }

#define KILN_VEC_ELEMENT(name, index) KILN_VEC_MEMBER(constexpr auto& name(), named<index>(self()))
  KILN_VEC_ELEMENT_NAMES(KILN_VEC_ELEMENT)

#define KILN_VEC_HALF(name, first, step)                                                           \
  KILN_VEC_MEMBER(                                                                                 \
      constexpr auto name(),                                                                       \
      half_of<first, step>(self(), std::make_integer_sequence<int, (NumElements + 1) / 2>{}))
  KILN_VEC_HALF(lo, 0, 1)
  KILN_VEC_HALF(hi, (NumElements + 1) / 2, 1)
  KILN_VEC_HALF(even, 0, 2)
  KILN_VEC_HALF(odd, 1, 2)

#ifdef SYCL_SIMPLE_SWIZZLES
  // Each level adds one letter to a name in both alphabets. A macro cannot call itself, so each
  // level has its own copy of the loop over the letters.
#define KILN_SWIZZLE_4(xyzw, rgba, ...)                                                            \
  KILN_VEC_MEMBER(constexpr auto xyzw(), this->template swizzle<__VA_ARGS__>())                    \
  KILN_VEC_MEMBER(constexpr auto rgba(), this->template swizzle<__VA_ARGS__>())
  // clang-format off
#define KILN_SWIZZLE_3(p, q, ...)                                                                  \
  KILN_SWIZZLE_4(p, q, __VA_ARGS__)                                                                \
  KILN_SWIZZLE_4(p##x, q##r, __VA_ARGS__, 0) KILN_SWIZZLE_4(p##y, q##g, __VA_ARGS__, 1)            \
  KILN_SWIZZLE_4(p##z, q##b, __VA_ARGS__, 2) KILN_SWIZZLE_4(p##w, q##a, __VA_ARGS__, 3)
#define KILN_SWIZZLE_2(p, q, ...)                                                                  \
  KILN_SWIZZLE_4(p, q, __VA_ARGS__)                                                                \
  KILN_SWIZZLE_3(p##x, q##r, __VA_ARGS__, 0) KILN_SWIZZLE_3(p##y, q##g, __VA_ARGS__, 1)            \
  KILN_SWIZZLE_3(p##z, q##b, __VA_ARGS__, 2) KILN_SWIZZLE_3(p##w, q##a, __VA_ARGS__, 3)
#define KILN_SWIZZLE_1(p, q, i)                                                                    \
  KILN_SWIZZLE_2(p##x, q##r, i, 0) KILN_SWIZZLE_2(p##y, q##g, i, 1)                                \
  KILN_SWIZZLE_2(p##z, q##b, i, 2) KILN_SWIZZLE_2(p##w, q##a, i, 3)
  // clang-format on
  KILN_SWIZZLE_1(x, r, 0)
  KILN_SWIZZLE_1(y, g, 1)
  KILN_SWIZZLE_1(z, b, 2)
  KILN_SWIZZLE_1(w, a, 3)
#undef KILN_SWIZZLE_1
#undef KILN_SWIZZLE_2
#undef KILN_SWIZZLE_3
#undef KILN_SWIZZLE_4
#endif

#undef KILN_VEC_HALF
#undef KILN_VEC_ELEMENT
#undef KILN_VEC_MEMBER
#undef KILN_VEC_ELEMENT_NAMES
};

} // namespace detail
} // namespace sycl
