// bfloat16, __bf16 and the other extensions for numbers.
#include "work/device_array.hpp"

#include <random>

namespace oneapi = sycl::ext::oneapi;
using oneapi::bfloat16;

namespace {

std::uint16_t bits_of(bfloat16 value) { return sycl::bit_cast<std::uint16_t>(value); }

/// Rounds once, to nearest even, by way of the processor's own rounding.
float nearest_bfloat16(long double exact) {
  const int exponent = exact == 0 ? 0 : std::max(std::ilogb(exact), -126) - 7;
  return static_cast<float>(std::ldexp(std::rint(std::ldexp(exact, -exponent)), exponent));
}

} // namespace

static_assert(sizeof(bfloat16) == 2 && std::is_trivial_v<bfloat16>);
static_assert(std::is_same_v<decltype(bfloat16() * 2.0), bfloat16>);
static_assert(std::is_same_v<decltype(sycl::half() + bfloat16()), bfloat16>);

BOOST_AUTO_TEST_CASE(both_kinds_of_bfloat_round_to_nearest_even) {
  const std::vector<float> values{1.00390625F, 1.01171875F, 1.0039063692F, -2.5F,
                                  3.4e38F,     1e-40F,      -0.0F,         1.001F};
  const device_array<float> in(values);
  const device_array<float> out(3 * values.size());
  test_queue().parallel_for(values.size(), [in = in.get(), out = out.get()](std::size_t i) {
    out[3 * i] = bfloat16(in[i]);
    out[3 * i + 1] = static_cast<__bf16>(in[i]);
    const auto chosen = static_cast<__bf16>(i % 2 == 0 ? 16'842'753 + static_cast<int>(i) : 3);
    out[3 * i + 2] = static_cast<__bf16>(chosen * static_cast<__bf16>(3.0F));
  });
  const std::vector<float> got = out.read();
  for (std::size_t i = 0; i < values.size(); ++i) {
    BOOST_TEST(got[3 * i] == nearest_bfloat16(values[i]));
    BOOST_TEST(got[3 * i + 1] == nearest_bfloat16(values[i]));
    // The integer lies just past a tie, on which a conversion to float would land.
    BOOST_TEST(got[3 * i + 2] == (i % 2 == 0 ? nearest_bfloat16(3.0L * 16'908'288) : 9.0F));
  }
  BOOST_TEST(oneapi::isnan(bfloat16(sycl::bit_cast<float>(0x7f800001))));
}

BOOST_AUTO_TEST_CASE(every_half_and_every_tie_between_two_converts_as_on_the_host) {
  // Each half, and the floats below, at and above the middle between it and the next.
  const auto converted = [](std::size_t i) {
    const float exact = sycl::bit_cast<sycl::half>(static_cast<std::uint16_t>(i / 4));
    const float next = sycl::bit_cast<sycl::half>(static_cast<std::uint16_t>(i / 4 + 1));
    const float middle = sycl::isinf(next) ? sycl::copysign(65520.0F, next) : (exact + next) / 2;
    const auto near = static_cast<std::uint32_t>(sycl::bit_cast<std::uint32_t>(middle) + i % 4 - 2);
    // The bits of a NaN that arithmetic makes differ between devices.
    const sycl::half result =
        i % 4 == 0 || sycl::isnan(middle) ? exact : sycl::bit_cast<float>(near);
    return sycl::isnan(result) ? 1U : sycl::bit_cast<std::uint16_t>(result) * 2U;
  };
  constexpr std::size_t count = std::size_t{4} << 16;
  const device_array<unsigned> out(count);
  test_queue().parallel_for(count, [=, out = out.get()](std::size_t i) { out[i] = converted(i); });
  const std::vector<unsigned> got = out.read();
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < count; ++i) {
    wrong += got[i] != converted(i) ? 1 : 0;
  }
  BOOST_TEST(wrong == 0U);
}

BOOST_AUTO_TEST_CASE(bfloat16_has_operators_maths_and_arrays) {
  const kernel_checks checks;
  const device_array<bfloat16> four(1, 4.0F);
  test_queue().single_task([check = checks.get(), in = four.get()] {
    bfloat16 x = *in;
    check(x + 1 == 5 && 1.0 / x == 0.25 && -x < 0 && x * x > x && static_cast<int>(x) == 4);
    check(x++ == 4);
    check((x -= 2.0F) == 3 && bfloat16(256.0F) + 1 == 256);
    check(oneapi::sqrt(*in) == 2 && oneapi::experimental::exp2(x) == 8 && oneapi::log2(*in) == 2);

    const sycl::marray<bfloat16, 2> pair(*in, -x);
    check(oneapi::fabs(pair + pair)[1] == 6 && oneapi::fma(pair, pair, pair)[0] == 20);
    check(!oneapi::isnan(pair)[0] && oneapi::isnan(oneapi::sqrt(pair))[1]);
    const sycl::float2 wide(1.001F * *in, 1.001F);
    check(wide.convert<bfloat16, sycl::rounding_mode::rtp>()[1] == 1.0078125F);
    check(wide.convert<bfloat16>().convert<int>()[0] == 4);
  });
  checks.verify();
  BOOST_TEST(bits_of(sycl::half(1.5F)) == 0x3fc0);
  BOOST_TEST(bits_of(std::numeric_limits<bfloat16>::max()) == 0x7f7f);
  BOOST_TEST(bits_of(std::numeric_limits<bfloat16>::denorm_min()) == 1);
}

BOOST_AUTO_TEST_CASE(a_fused_multiply_add_of_bfloat16_rounds_once) {
  std::mt19937 random(1);
  const auto any = [&](int exponent) {
    const int fraction = static_cast<int>(random() % 511) - 255;
    return bfloat16(std::ldexp(static_cast<float>(fraction), exponent));
  };
  int wrong = 0;
  for (int round = 0; round < 400'000; ++round) {
    // The terms are near enough for long double to be exact. Every other sum is subnormal or
    // nearly.
    const int scale = round % 2 == 0 ? 0 : -70;
    const bfloat16 x = any(scale);
    const bfloat16 y = any(scale - static_cast<int>(random() % 12));
    const bfloat16 z = any(2 * scale + static_cast<int>(random() % 60) - 40);
    const long double exact = static_cast<long double>(float{x}) * float{y} + float{z};
    wrong += float{oneapi::fma(x, y, z)} != nearest_bfloat16(exact) ? 1 : 0;
  }
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_CASE(halves_that_are_only_copied_or_given_a_sign_keep_their_bits) {
  using four = sycl::marray<sycl::half, 4>;
  constexpr std::uint16_t signalling = 0x7c01;
  const device_array<std::uint16_t> bits(
      std::vector<std::uint16_t>{0x3c00, signalling, 1, signalling});
  test_queue().parallel_for(1, [all = reinterpret_cast<four*>(bits.get())](sycl::id<1> i) {
    four own = all[i];
    own[0] *= 2;
    own[1] = static_cast<_Float16>(__builtin_copysignf16(sycl::bit_cast<_Float16>(own[1]), -1));
    own[2] = sycl::isnormal(own[2]) ? sycl::half(1) : own[2];
    all[i] = own;
  });
  BOOST_TEST(bits.read() ==
             (std::vector<std::uint16_t>{0x4000, 0x8000 | signalling, 1, signalling}));
}

BOOST_AUTO_TEST_CASE(dot_acc_takes_each_operands_bytes_with_its_sign) {
  const kernel_checks checks;
  const device_array<std::uint32_t> packed(1, 0xff020380);
  test_queue().single_task([check = checks.get(), in = packed.get()] {
    const auto as_signed = static_cast<std::int32_t>(*in);
    check(oneapi::dot_acc(*in, *in, 1) == 255 * 255 + 4 + 9 + 128 * 128 + 1);
    check(oneapi::dot_acc(as_signed, as_signed, 1) == 1 + 4 + 9 + 128 * 128 + 1);
    check(oneapi::dot_acc(as_signed, *in, 0) == -255 + 4 + 9 - 128 * 128);
    check(oneapi::dot_acc(sycl::uchar4(200, 1, 2, 3), sycl::char4(-1, 1, 1, 1), 10) == -184);
  });
  checks.verify();
}
