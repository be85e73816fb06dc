// The numeric types, and the built-in functions on integers and arrays.
#define SYCL_SIMPLE_SWIZZLES
#include "run.hpp"

#include <sstream>
#include <unordered_set>

using sycl::float4, sycl::int4, sycl::rounding_mode;

static_assert(sizeof(sycl::float3) == 16 && alignof(sycl::float3) == 16 &&
              alignof(sycl::double16) == 64);
static_assert(sizeof(sycl::mfloat3) == 12 && alignof(sycl::mfloat3) == 4 &&
              sizeof(sycl::half) == 2);
static_assert(std::is_trivially_copyable_v<float4> && std::is_trivially_copyable_v<sycl::mint2>);
static_assert(!std::is_convertible_v<float, float4> &&
              std::is_convertible_v<sycl::vec<int, 1>, long>);
static_assert(!std::is_constructible_v<float4, float, float> &&
              !std::is_constructible_v<float4, int4>);
static_assert(std::is_same_v<decltype(sycl::double2{} < 1), sycl::long2>);
static_assert(std::is_same_v<decltype(sycl::mdouble2{} < 1), sycl::mbool2>);
static_assert(std::is_same_v<decltype(sycl::vec{1.0, 2.0}), sycl::double2>);
static_assert(int4{sycl::int2{1, 2}, 3, 4}.w() == 4 && sycl::marray{1, 2, 3}[2] == 3);

template <typename L, typename R>
concept can_add_to = requires(L left, R right) { left += right; };
static_assert(can_add_to<decltype(float4{}.xy())&, float> &&
              !can_add_to<decltype(float4{}.xx())&, float>);
static_assert(!can_add_to<float4&, int4> && !can_add_to<float4&, sycl::mfloat4> &&
              !can_add_to<const float4&, float>);

BOOST_AUTO_TEST_CASE(operators_apply_to_each_element) {
  expect_on_both_sides([](expectation expect, int one) {
    int4 v{one, 2, -3, 4};
    expect(v * 2 + v, {3, 6, -9, 12});
    expect(12 / v % 5, {2, 1, -4, 3});
    expect((v << 2 | 1) ^ (v >> 1), {5, 8, 11, 19});
    expect(~-v, {0, 1, -4, 3});
    expect(v > 1 && v != 4, {0, -1, 0, 0});
    expect(!(v - 2), {0, -1, 0, 0});
    expect(v++, {1, 2, -3, 4});
    expect(--(v *= v), {3, 8, 3, 24});
    expect(sycl::uchar2{200, one} + 100, {44, 101});

    sycl::marray<float, 5> m{sycl::mfloat2{one, 2}, 3, sycl::mfloat2{4}};
    expect(1 - (m /= 2), {0.5F, 0, -0.5F, -1, -1});
    expect(m >= 1.5, {false, false, true, true, true});
  });
}

BOOST_AUTO_TEST_CASE(swizzles_read_and_write_through_to_their_vec) {
  expect_on_both_sides([](expectation expect, int one) {
    int4 v{one, 2, 3, 4};
    expect(v.wzyx().lo() + v.rr(), {5, 4});
    expect(sycl::int8{v.odd(), v, v.swizzle<2>(), 9}.hi(), {3, 4, 3, 9});
    v.yx() = v.xy();
    expect(v, {2, 1, 3, 4});
    v.even() *= v.swizzle<sycl::elem::w>();
    v.zw().y() = 7;
    ++v.hi().yx();
    expect(v, {8, 1, 13, 8});
    v.xyz().odd() = -1;
    expect(v, {8, -1, 13, 8});

    int memory[6] = {0, 0, 0, one, 2, 3};
    v.zyx().load(1, sycl::private_ptr<const int>(memory));
    v.xyw().store(0, memory);
    expect(memory[0] == 3 && memory[1] == 2 && memory[2] == 8 && memory[3] == 1);
    expect(float4(one).xy().as<sycl::uint2>(), {0x3f800000, 0x3f800000});
  });
}

BOOST_AUTO_TEST_CASE(conversions_round_as_asked) {
  expect_on_both_sides([](expectation expect, int one) {
    const float4 f = float4{1.5F, 2.5F, -0.5F, -2.75F} * one;
    expect(f.convert<int>(), {2, 2, 0, -3});
    expect(f.convert<int, rounding_mode::rtz>(), {1, 2, 0, -2});
    expect(f.convert<int, rounding_mode::rte>(), {2, 2, 0, -3});
    expect(f.convert<int, rounding_mode::rtp>(), {2, 3, 0, -2});
    expect(f.convert<int, rounding_mode::rtn>(), {1, 2, -1, -3});

    const int4 n = int4{0x1000001, -0x1000003, 0x7fffffff, 5} * one;
    expect(n.convert<float>(), {0x1000000, -0x1000004, 0x1p31F, 5});
    expect(n.convert<float, rounding_mode::rtz>(), {0x1000000, -0x1000002, 0x7fffff80, 5});
    expect(n.convert<float, rounding_mode::rtp>(), {0x1000002, -0x1000002, 0x1p31F, 5});
    expect(n.convert<float, rounding_mode::rtn>(), {0x1000000, -0x1000004, 0x7fffff80, 5});
  });
  const sycl::double4 d{1e300, -1e300, 1e-300, -1e-300};
  const float4 up = d.convert<float, rounding_mode::rtp>();
  using limits = std::numeric_limits<float>;
  BOOST_TEST(
      sycl::all(up == float4{limits::infinity(), limits::lowest(), limits::denorm_min(), 0}));
  BOOST_TEST(sycl::all(sycl::int2{70000, -2049}.convert<sycl::half, rounding_mode::rtz>() ==
                       sycl::half2{65504, -2048}));
}

BOOST_AUTO_TEST_CASE(built_ins_take_arrays_swizzles_and_scalars) {
  expect_on_both_sides([](expectation expect, int one) {
    const float4 v = float4{3, -4, 0, 1.5F} * one;
    expect(sycl::fmax(v.yx(), 1), {1, 3});
    expect(sycl::clamp(v, 0, 2), {2, 0, 0, 1.5F});
    expect(sycl::ldexp(v, int4{1, 2, 3, -1}) + sycl::ldexp(v, 1), {12, -24, 0, 3.75F});
    expect(sycl::ilogb(sycl::mfloat2{v[0], 9}), {1, 3});
    int4 exponents;
    expect(sycl::frexp(v, &exponents), {0.75F, -0.5F, 0, 0.75F});
    expect(exponents, {2, 3, 0, 1});
    expect(sycl::signbit(v), {0, -1, 0, 0});
    expect(sycl::isless(sycl::mfloat2{v[0], 1}, sycl::mfloat2{2}), {false, true});
    expect(sycl::select(v, -v, int4{-1, 1, 0, -2}), {-3, -4, 0, -1.5F});
    expect(sycl::bitselect(v, -v, float4{-0.0F}), {-3, 4, 0, -1.5F});
    expect(sycl::any(v < 0) == 1 && sycl::all(v < 0) == 0 && !sycl::any(int4{one}));
    expect(sycl::upsample(sycl::char2{-one, 1}, sycl::uchar2{2, 255}), {-254, 511});
    expect(sycl::dot(v, v) == 27.25F && sycl::fabs(sycl::distance(v.xy(), v.zz()) - 5) < 1e-5F);
    expect(sycl::cross(v, float4{0, 0, 2, 9}), {-8, -6, 0, 0});
    expect(sycl::length(sycl::normalize(v.xy()) - sycl::float2{0.6F, -0.8F}) < 1e-6F);
    expect(sycl::normalize(v.zz()), {0, 0});
  });
}

using integer_types =
    std::tuple<std::int8_t, std::uint16_t, std::int32_t, std::int64_t, std::uint64_t>;

BOOST_AUTO_TEST_CASE_TEMPLATE(integer_functions_agree_with_wider_arithmetic, T, integer_types) {
  using limits = std::numeric_limits<T>;
  using bits = std::make_unsigned_t<T>;
  using wide = std::conditional_t<limits::is_signed, __int128, unsigned __int128>;
  const T edges[] = {0,
                     1,
                     37,
                     T(-1),
                     T(-90),
                     limits::max() / 3,
                     limits::max(),
                     limits::min(),
                     T(limits::min() + 1)};
  std::vector<std::array<T, 3>> inputs;
  std::vector<T> expected;
  for (const T x : edges) {
    for (const T y : edges) {
      for (const T z : edges) {
        const auto saturate = [](auto value) {
          return static_cast<T>(std::clamp<decltype(value)>(value, limits::min(), limits::max()));
        };
        const __int128 sum = __int128{x} + y;
        const __int128 difference = __int128{x} - y;
        const wide product = wide{x} * y;
        inputs.push_back({x, y, z});
        expected.insert(expected.end(),
                        {saturate(sum), saturate(difference), saturate(product + z), T(sum >> 1),
                         T((sum + 1) >> 1), T(difference < 0 ? -difference : difference),
                         T((product >> 8 * sizeof(T)) + z),
                         T(std::rotl(bits(x), static_cast<int>(bits(y) % 64))),
                         T(std::countl_zero(bits(x))), T(std::countr_zero(bits(x))),
                         T(std::popcount(bits(x)))});
      }
    }
  }
  const auto compute = [](std::array<T, 3> input, T* out) {
    const auto [x, y, z] = input;
    const T results[] = {sycl::add_sat(x, y),   sycl::sub_sat(x, y), sycl::mad_sat(x, y, z),
                         sycl::hadd(x, y),      sycl::rhadd(x, y),   sycl::abs_diff(x, y),
                         sycl::mad_hi(x, y, z), sycl::rotate(x, y),  sycl::clz(x),
                         sycl::ctz(x),          sycl::popcount(x)};
    KILN_FOR_ELEMENTS(i, std::size(results)) { out[i] = results[i]; }
  };
  map_on_both_sides<T>(inputs, expected.size() / inputs.size(), compute,
                       [&](const std::vector<T>& found, bool) {
                         BOOST_TEST(found == expected, boost::test_tools::per_element());
                       });
}

BOOST_AUTO_TEST_CASE(a_half_rounds_once_and_mixes_like_a_built_in_type) {
  using sycl::half;
  static_assert(std::is_same_v<decltype(half{} + 1), half> &&
                std::is_same_v<decltype(1.0 * half{}), double>);
  if (device_supports<half>() && device_supports<double>()) {
    expect_on_both_sides([](expectation expect, int one) {
      expect(half(one + 0x1p-11 + 0x1p-40) == 1 + 0x1p-10F); // Through a float it would be 1.
      half h = 2047 + one;
      expect(h++ == 2048);
      expect(h == 2048);
      expect((h *= 32) == std::numeric_limits<half>::infinity());
    });
  }
  half read{};
  std::istringstream("0.1") >> read;
  std::ostringstream text;
  text << read;
  BOOST_TEST(text.str() == "0.0999756");
  BOOST_TEST((std::unordered_set<half>{0.0F, -0.0F, 1}.size() == 2));
}

BOOST_AUTO_TEST_CASE(a_cast_to_the_wrong_address_space_gives_null) {
  using sycl::access::decorated;
  const auto lines = map_in_kernel<int>(std::vector<int>{1}, 1, [](const int& one, int* line) {
    const expectation expect{line};
    int own[] = {one, 2, 3};
    const auto p = sycl::address_space_cast<sycl::addrspace_private, decorated::no>(+own);
    expect(p != nullptr && p[one] == 2 && *(p + 2) == 3 && p < p + 1 && p > nullptr);
    expect(sycl::address_space_cast<sycl::addrspace_global, decorated::no>(&one).get() == &one);
    expect(sycl::address_space_cast<sycl::addrspace_global, decorated::no>(+own) == nullptr);
    expect(sycl::address_space_cast<sycl::addrspace_local, decorated::no>(&one) == nullptr);
    const sycl::raw_private_ptr<const void> untyped = p;
    expect(*static_cast<sycl::raw_private_ptr<const int>>(untyped) == 1);
  });
  BOOST_TEST(lines[0] == 0);
}

static_assert(std::is_same_v<sycl::cl_half4, sycl::half4> &&
              std::is_same_v<sycl::cl_uint16, sycl::uint16> &&
              std::is_same_v<sycl::cl_half, sycl::half>);
