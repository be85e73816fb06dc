// Each maths function that the library exports, or that stored device code names.
#include "side.hpp"

#include <cmath>

namespace {

constexpr double pi = 3.14159265358979323846;

// clang-format off
/// F(a call with `x` and `y`, its value by C's functions)
#define STANDARD(F)                                                                                \
  F(acos(x), acos(x)) F(acosh(y), acosh(y)) F(asin(x), asin(x)) F(asinh(x), asinh(x))              \
  F(atan(x), atan(x)) F(atan2(x, y), atan2(x, y)) F(atanh(x), atanh(x)) F(cbrt(x), cbrt(x))        \
  F(cos(x), cos(x)) F(cosh(x), cosh(x)) F(erf(x), erf(x)) F(erfc(x), erfc(x)) F(exp(x), exp(x))    \
  F(exp10(x), pow(10, x)) F(exp2(x), exp2(x)) F(expm1(x), expm1(x)) F(fmod(y, x), fmod(y, x))      \
  F(hypot(x, y), hypot(x, y)) F(ldexp(x, n), ldexp(x, n)) F(lgamma(x), lgamma(x))                  \
  F(log(x), log(x)) F(log10(x), log10(x)) F(log1p(x), log1p(x)) F(log2(x), log2(x))                \
  F(nextafter(x, y), nextafter(x, y)) F(pow(x, y), pow(x, y)) F(remainder(y, x), remainder(y, x))  \
  F(sin(x), sin(x)) F(sinh(x), sinh(x)) F(tan(x), tan(x)) F(tanh(x), tanh(x))                      \
  F(tgamma(x), tgamma(x)) F(acospi(x), acos(x) / pi) F(asinpi(x), asin(x) / pi)                    \
  F(atan2pi(x, y), atan2(x, y) / pi) F(atanpi(x), atan(x) / pi) F(cospi(x), cos(pi * x))           \
  F(pown(x, n), pow(x, n)) F(powr(x, y), pow(x, y)) F(rootn(x, n), pow(x, 1.0 / n))                \
  F(rsqrt(x), pow(x, -0.5)) F(sinpi(x), sin(pi * x)) F(tanpi(x), tan(pi * x))
#define NATIVE(F)                                                                                  \
  F(native::cos(x), cos(x)) F(native::divide(x, y), pow(y, -1) * x) F(native::exp(x), exp(x))      \
  F(native::exp10(x), pow(10, x)) F(native::exp2(x), exp2(x)) F(native::log(x), log(x))            \
  F(native::log10(x), log10(x)) F(native::log2(x), log2(x)) F(native::powr(x, y), pow(x, y))       \
  F(native::recip(x), pow(x, -1)) F(native::rsqrt(x), pow(x, -0.5)) F(native::sin(x), sin(x))      \
  F(native::sqrt(x), sqrt(x)) F(native::tan(x), tan(x))
// clang-format on

template <typename T>
void evaluate(const T* in, T* out) {
  const T x = in[0];
  const T y = in[1];
  const int n = static_cast<int>(in[2]);
#define STORE(call, expected) *out++ = sycl::call;
  STANDARD(STORE)
  if constexpr (std::is_same_v<T, float>) {
    NATIVE(STORE)
  }
}

template <typename T>
void compare(const T* in, const T* out, double tolerance) {
  const double x = in[0];
  const double y = in[1];
  const int n = static_cast<int>(in[2]);
#define COMPARE(call, expected)                                                                    \
  check(std::abs(*out++ / (std::expected) - 1) < tolerance, #call, __LINE__);
  STANDARD(COMPARE)
  if constexpr (std::is_same_v<T, float>) {
    NATIVE(COMPARE)
  }
}

template <typename T>
void compare_on_host_and_device(double tolerance) {
  sycl::queue queue;
  const shared_vector<T> in({0.375, 1.75, 3}, queue);
  shared_vector<T> on_host(64, queue);
  shared_vector<T> on_device(64, queue);
  evaluate(in.data(), on_host.data());
  compare(in.data(), on_host.data(), tolerance);
  queue.single_task([in = in.data(), out = on_device.data()] { evaluate(in, out); }).wait();
  compare(in.data(), on_device.data(), tolerance);
}

} // namespace

TEST(maths_in_single_precision) { compare_on_host_and_device<float>(1e-4); }
TEST(maths_in_double_precision) { compare_on_host_and_device<double>(1e-13); }
