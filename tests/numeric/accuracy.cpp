// Every maths function is within SYCL's limits, and right for special values.
#include "reference.hpp"
#include "run.hpp"

#include <complex>
#include <functional>
#include <iomanip>

namespace {

using reference::arguments;
using reference::real;
using float_types = std::tuple<float, double, sycl::half>;
using wide_types = std::tuple<float, double>;

struct tested {
  std::string name;
  double limit;
  std::function<real(const arguments<real>&)> exact;
};

/// `compute` writes one result for each of `functions`.
template <typename T, typename Compute>
void check_accuracy(const std::vector<tested>& functions, Compute compute,
                    const std::vector<arguments<T>>& inputs = reference::make_arguments<T>(4000)) {
  if (!device_supports<T>()) {
    return;
  }
  std::vector<real> exact;
  for (const auto& input : inputs) {
    for (const tested& function : functions) {
      exact.push_back(function.exact({input.x, input.y, input.n}));
    }
  }
  map_on_both_sides<T>(
      inputs, functions.size(), compute, [&](const std::vector<T>& results, bool on_host) {
        for (std::size_t f = 0; f < functions.size(); ++f) {
          const auto error = [&](std::size_t i) {
            const std::size_t at = i * functions.size() + f;
            // lgamma has no limit: near its zeros, only its absolute error is small.
            const real shift = functions[f].name == "lgamma" && std::abs(exact[at]) < 1 ? 2 : 0;
            return shift == 0 ? reference::error_in_ulps(results[at], exact[at])
                              : reference::error_in_ulps(static_cast<T>(results[at] + shift),
                                                         exact[at] + shift);
          };
          std::size_t worst = 0;
          for (std::size_t i = 1; i < inputs.size(); ++i) {
            worst = error(i) > error(worst) ? i : worst;
          }
          // The host runs libm, whose cbrt is looser than a device's may be.
          const double limit = on_host && functions[f].name == "cbrt" ? 4 : functions[f].limit;
          BOOST_TEST(error(worst) <= limit,
                     functions[f].name
                         << " errs by " << error(worst) << " ulp: it gives "
                         << std::setprecision(17) << results[worst * functions.size() + f]
                         << " for x = " << inputs[worst].x << ", y = " << inputs[worst].y
                         << ", n = " << inputs[worst].n);
        }
      });
}

} // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(every_function_is_within_its_limit, T, float_types) {
#define KILN_DESCRIBE(name, signature, limit)                                                      \
  {#name, limit, [](const arguments<real>& a) { return reference::name KILN_PASS_##signature(a); }},
#define KILN_COMPUTE(name, signature, limit) *out++ = sycl::name KILN_PASS_##signature(a);
  check_accuracy<T>({KILN_TESTED_FUNCTIONS(KILN_DESCRIBE)},
                    [](arguments<T> a, T* out) { KILN_TESTED_FUNCTIONS(KILN_COMPUTE) });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(remainders_are_exact_beside_ties_and_multiples, T, wide_types) {
  std::mt19937_64 random(2);
  std::vector<arguments<T>> inputs;
  for (int index = 0; index < 3000; ++index) {
    const T y = std::uniform_real_distribution<T>(-4, 4)(random);
    const auto halves = static_cast<T>(random() >> (index % 64));
    const T x = halves / 2 * (index % 3 == 0 ? std::rint(y) : y);
    for (const T near : {std::nextafter(x, T(0)), x, std::nextafter(x, 2 * x)}) {
      inputs.push_back({near, index % 3 == 0 ? std::rint(y) : y, 0});
    }
  }
  check_accuracy<T>(
      {{"remainder", 0, [](const arguments<real>& a) { return std::remainder(a.x, a.y); }},
       {"fmod", 0, [](const arguments<real>& a) { return std::fmod(a.x, a.y); }}},
      [](arguments<T> a, T* out) {
        out[0] = sycl::remainder(a.x, a.y);
        out[1] = sycl::fmod(a.x, a.y);
      },
      inputs);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(nextafter_is_the_c_librarys, T, wide_types) {
  const auto exact = [](const arguments<real>& a) -> real {
    return std::nextafter(static_cast<T>(a.x), static_cast<T>(a.y));
  };
  check_accuracy<T>({{"nextafter", 0, exact}},
                    [](arguments<T> a, T* out) { *out = sycl::nextafter(a.x, a.y); });
}

BOOST_AUTO_TEST_CASE(constant_powers_are_as_accurate_as_others) {
  static constexpr double exponents[] = {-15, -14, -13, -12, -9,  -8,  -7,  -1,   0,    1,   2,
                                         3,   6,   16,  17,  0.5, 1.5, 6.5, -0.5, -1.5, -6.5};
  std::vector<tested> functions{
      {"2^x", 16, [](const arguments<real>& a) { return std::pow(2.0L, a.x); }},
      {"10^x", 16, [](const arguments<real>& a) { return std::pow(10.0L, a.x); }}};
  for (const real y : exponents) {
    functions.push_back(
        {"x^" + std::to_string(y), 16, [=](const arguments<real>& a) { return std::pow(a.x, y); }});
  }
  check_accuracy<double>(functions, [](arguments<double> a, double* out) {
    *out++ = sycl::pow(2.0, a.x);
    *out++ = sycl::pow(10.0, a.x);
    KILN_FOR_ELEMENTS(i, std::size(exponents)) { out[i] = sycl::pow(a.x, exponents[i]); }
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(functions_that_are_exact_are_exact_in_every_type, T, float_types) {
  if (!device_supports<T>()) {
    return;
  }
  expect_on_both_sides([](expectation expect, int one) {
    using limits = std::numeric_limits<T>;
    const T x = one;
    const T infinity = x * limits::infinity();
    const T undefined = infinity * (x - 1);
    T second{};
    int n = 0;
    expect(sycl::fract(T(-1.25) * x, &second) == T(0.75) && second == -2);
    expect(sycl::fract(-limits::min() * x, &second) == 1 - limits::epsilon() / 2 && second == -1);
    expect(sycl::fract(infinity, &second) == 0 && second == infinity);
    expect(sycl::modf(T(-2.5) * x, &second) == T(-0.5) && second == -2);
    expect(sycl::signbit(sycl::modf(-infinity, &second)) && second == -infinity);
    expect(sycl::frexp(24 * x, &n) == T(0.75) && n == 5);
    expect(sycl::frexp(limits::denorm_min() * x, &n) == T(0.5) &&
           n == limits::min_exponent - limits::digits + 1);
    expect(sycl::frexp(infinity, &n) == infinity && n == 0);
    expect(sycl::remquo(1001 * x, T(-3), &n) == -1 && n == -(334 % 128));
    expect(sycl::isnan(sycl::remquo(x, T(0), &n)) && n == 0);
    expect(sycl::sincos(x - 1, &second) == 0 && second == 1);
    expect(sycl::lgamma_r(T(-0.5) * x, &n) > 1 && n == -1);
    expect(sycl::lgamma_r(T(-1.5) * x, &n) < 1 && n == 1);
    expect(sycl::ilogb(24 * x) == 4 && sycl::ilogb(x - 1) == FP_ILOGB0);
    expect(sycl::ilogb(undefined) == FP_ILOGBNAN);
    expect(sycl::nextafter(x, T(2)) == 1 + limits::epsilon());
    expect(sycl::nextafter(x - 1, T(-1)) == -limits::denorm_min());
    expect(sycl::nextafter(-infinity, x) == limits::lowest());
    const T above = x + limits::epsilon();
    expect(sycl::fma(above, above, -1 - 2 * limits::epsilon()) ==
           limits::epsilon() * limits::epsilon());
    expect(sycl::fma(above, T(1.5), -limits::denorm_min()) == T(1.5) + limits::epsilon());
    expect(sycl::fmax(undefined, x) == 1 && sycl::fmin(x, undefined) == 1);
    expect(sycl::maxmag(-2 * x, x) == -2 && sycl::minmag(-2 * x, x) == 1 &&
           sycl::maxmag(-x, x) == 1);
    expect(sycl::isnan(sycl::nan(static_cast<sycl::detail::bits_of<T>>(one))));
    expect(!sycl::isnormal(limits::min() * x / 2) && sycl::isnormal(limits::min() * x));
    expect(sycl::sign(undefined) == 0 && sycl::sign(-3 * x) == -1);
    expect(sycl::clamp(3 * x, T(0), T(2)) == 2 && sycl::mix(x, T(5), T(0.25)) == 2);
    expect(sycl::step(x, x) == 1 && sycl::smoothstep(T(0), T(2), x) == T(0.5));
  });
}

BOOST_AUTO_TEST_CASE(native_functions_are_close_on_ordinary_arguments) {
  expect_on_both_sides([](expectation expect, int one) {
    namespace native = sycl::native;
    const float x = 0.75F * one;
    const auto close = [](float value, float exact) {
      return sycl::fabs(value / exact - 1) < 1e-3F;
    };
    expect(close(native::cos(x), 0.731689F) && close(native::sin(x), 0.681639F));
    expect(close(native::tan(x), 0.931596F) && close(native::exp(x), 2.117F));
    expect(close(native::exp2(x), 1.681793F) && close(native::exp10(x), 5.623413F));
    expect(close(native::log(x), -0.287682F) && close(native::log2(x), -0.415037F));
    expect(close(native::log10(x), -0.124939F) && close(native::powr(x, 3 * x), 0.523465F));
    expect(close(native::recip(x), 1.333333F) && close(native::divide(x, x + 1), 0.428571F));
    expect(close(native::sqrt(x), 0.866025F) && close(native::rsqrt(x), 1.154701F));
  });
}

BOOST_AUTO_TEST_CASE(the_standard_library_s_maths_runs_in_kernels) {
  expect_on_both_sides([](expectation expect, int one) {
    const float x = 2.5F * one;
    int n = 0;
    float whole = 0;
    expect(std::lround(x) == 3 && std::llrint(x) == 2 && std::nearbyint(x) == 2);
    expect(std::frexp(x, &n) == 0.625F && n == 2 && std::modf(x, &whole) == 0.5F && whole == 2);
    expect(std::scalbn(x, 3) == 20 && std::scalbln(x, -1L) == 1.25F && std::logb(x) == 1);
    expect(std::remquo(x, 0.75F, &n) == 0.25F && n == 3 && std::fmod(x, 1.0F) == 0.5F);
    expect(std::fpclassify(x) == FP_NORMAL && std::isnan(std::nanf("")) &&
           std::fdim(x, 1.0F) == 1.5F);
    expect(std::abs(std::hypot(x * 1.2F, 4.0F) - 5) < 1e-5F &&
           __builtin_powif(x, one + 1) > 6.249F);

    float (*const function)(float) = ::expf;
    expect(std::abs(function(x) - 12.182494F) < 1e-5F);

    using namespace sycl; // Must not make these ambiguous.
    using namespace std;
    expect(sqrt(4.0F * one) > 1.999F && max(x, 3.0F) == 3 && min(one, 2) == 1 && abs(-one) == 1);
    static_assert(is_same_v<decltype(sqrt(2.0) + pow(2.0, 2) + sqrt(2)), double>);
  });
}

BOOST_AUTO_TEST_CASE(complex_functions_agree_with_the_host_s) {
  using complex = std::complex<float>;
  std::vector<complex> inputs;
  for (const float re : {-3.0F, -0.5F, 0.0F, 1e-3F, 0.75F, 25.0F}) {
    for (const float im : {-2.0F, -0.0F, 0.0F, 1e-3F, 0.6F}) {
      inputs.emplace_back(re, im);
    }
  }
  const auto compute = [](complex z, complex* out) {
    const complex w{0.5F, -1.5F};
    const complex results[] = {z * w,         z / w,         std::abs(z),   std::arg(z),
                               std::exp(z),   std::log(z),   std::sqrt(z),  std::sin(z),
                               std::cos(z),   std::tan(z),   std::sinh(z),  std::cosh(z),
                               std::tanh(z),  std::asin(z),  std::acos(z),  std::atan(z),
                               std::asinh(z), std::acosh(z), std::atanh(z), std::pow(w, z)};
    KILN_FOR_ELEMENTS(i, std::size(results)) { out[i] = results[i]; }
  };
  constexpr std::size_t width = 20;
  const auto found = map_in_kernel<complex>(inputs, width, compute);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    complex expected[width];
    compute(inputs[i], expected);
    for (std::size_t f = 0; f < width; ++f) {
      const complex value = found[i * width + f];
      BOOST_TEST(
          (value == expected[f] || std::abs(value - expected[f]) <= 2e-5F * std::abs(expected[f])),
          "function " << f << " of " << inputs[i] << " is " << value << ", not " << expected[f]);
    }
  }
}
