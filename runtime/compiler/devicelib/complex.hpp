// The complex functions of libm and the compiler's helpers, which std::complex calls.
#pragma once

#include "devicelib/libc.hpp"

namespace kiln::devicelib::complex {

using sycl::isfinite, sycl::isinf;

/// The type that C passes.
template <typename T>
using built_in = decltype(__builtin_complex(T{}, T{}));

template <typename T>
struct number {
  number(T real, T imaginary) : re(real), im(imaginary) {}
  number(built_in<T> z) : re(__real__ z), im(__imag__ z) {}
  operator built_in<T>() const { return __builtin_complex(re, im); }

  bool is_infinite() const { return isinf(re) || isinf(im); }
  bool is_finite() const { return isfinite(re) && isfinite(im); }
  bool is_nan() const { return isnan(re) && isnan(im); }

  /// A finite number that points the same way, as C's annex G uses to recover an infinity.
  number direction() const {
    if (is_infinite()) {
      return {copysign(T(isinf(re)), re), copysign(T(isinf(im)), im)};
    }
    return {isnan(re) ? 0 : re, isnan(im) ? 0 : im};
  }

  number times(T factor) const { return {re * factor, im * factor}; }
  number times(number w) const { return {mad(re, w.re, -im * w.im), mad(re, w.im, im * w.re)}; }
  number conjugate() const { return {re, -im}; }
  number times_i() const { return {-im, re}; }
  number over_i() const { return {im, -re}; }

  T re;
  T im;
};

/// The compiler multiplies inline, and calls this only when both parts came out as NaN.
template <typename T>
number<T> multiply(number<T> z, number<T> w) {
  const number<T> product = z.times(w);
  return product.is_nan() && (z.is_infinite() || w.is_infinite())
             ? z.direction().times(w.direction()).times(infinity<T>)
             : product;
}

/// Smith's method, which does not overflow where the quotient is representable.
template <typename T>
number<T> divide(number<T> z, number<T> w) {
  const bool is_steep = fabs(w.re) < fabs(w.im);
  const number<T> top = is_steep ? z.over_i() : z;
  const number<T> bottom = is_steep ? w.over_i() : w;
  const T ratio = bottom.im / bottom.re;
  const T size = mad(bottom.im, ratio, bottom.re);
  const number<T> quotient{mad(top.im, ratio, top.re) / size, mad(-top.re, ratio, top.im) / size};
  if (!quotient.is_nan()) {
    return quotient;
  }
  if (w.re == 0 && w.im == 0) {
    return z.times(copysign(infinity<T>, w.re));
  }
  if (z.is_infinite() ? w.is_finite() : w.is_infinite() && z.is_finite()) {
    return z.direction().times(w.direction().conjugate()).times(z.is_infinite() ? infinity<T> : 0);
  }
  return quotient;
}

/// `x * y`, but zero if `y` is, even for an infinite `x`: a real argument has a real result.
template <typename T>
T scale(T x, T y) {
  return y == 0 ? copysign(T{1}, x) * y : x * y;
}

template <typename T>
number<T> exp(number<T> z) {
  const T size = sycl::exp(z.re);
  return {size * sycl::cos(z.im), scale(size, sycl::sin(z.im))};
}

template <typename T>
number<T> log(number<T> z) {
  const T size = sycl::hypot(z.re, z.im);
  const T large = sycl::fmax(fabs(z.re), fabs(z.im));
  const T small = sycl::fmin(fabs(z.re), fabs(z.im));
  return {size > T{0.7} && size < T{1.5}
              ? sycl::log1p(fma(small, small, fma(large, large, T{-1}))) / 2
              : sycl::log(size),
          sycl::atan2(z.im, z.re)};
}

template <typename T>
number<T> root(number<T> z) {
  if (isinf(z.im) || (z.re == 0 && z.im == 0)) {
    return {fabs(z.im), z.im};
  }
  const T shrink = fabs(z.re) > 1 || fabs(z.im) > 1 ? T{0.25} : T{4};
  const number<T> w = z.times(shrink);
  const T large = sqrt((fabs(w.re) + sycl::hypot(w.re, w.im)) / 2) * (shrink < 1 ? T{2} : T{0.5});
  const T small = fabs(z.im) / (2 * large);
  return {z.re < 0 ? small : large, copysign(z.re < 0 ? large : small, z.im)};
}

template <typename T>
number<T> pow(number<T> z, number<T> w) {
  if (w.re == 0 && w.im == 0) {
    return {1, 0};
  }
  if (z.re == 0 && z.im == 0 && w.re > 0) {
    return {0, 0};
  }
  return exp(w.times(log(z)));
}

template <typename T>
number<T> sinh(number<T> z) {
  return {sycl::sinh(z.re) * sycl::cos(z.im), scale(sycl::cosh(z.re), sycl::sin(z.im))};
}

template <typename T>
number<T> cosh(number<T> z) {
  return {sycl::cosh(z.re) * sycl::cos(z.im), scale(sycl::sinh(z.re), sycl::sin(z.im))};
}

// The rest follow Kahan, "Branch Cuts for Complex Elementary Functions".
template <typename T>
number<T> tanh(number<T> z) {
  const T t = sycl::tan(z.im);
  const T beta = mad(t, t, T{1});
  if (fabs(z.re) > 20) {
    return {copysign(T{1}, z.re), 4 * t / beta * sycl::exp(-2 * fabs(z.re))};
  }
  const T s = sycl::sinh(z.re);
  const T bottom = mad(beta * s, s, T{1});
  return {beta * sqrt(mad(s, s, T{1})) * s / bottom, t / bottom};
}

template <typename T>
number<T> asin(number<T> z) {
  const auto below = root<T>({1 - z.re, -z.im});
  const auto above = root<T>({1 + z.re, z.im});
  return {sycl::atan2(z.re, below.times(above).re), sycl::asinh(below.conjugate().times(above).im)};
}

template <typename T>
number<T> acos(number<T> z) {
  const auto below = root<T>({1 - z.re, -z.im});
  const auto above = root<T>({1 + z.re, z.im});
  return {2 * sycl::atan2(below.re, above.re), sycl::asinh(above.conjugate().times(below).im)};
}

template <typename T>
number<T> acosh(number<T> z) {
  const number<T> angle = acos(z);
  return {fabs(angle.im), copysign(angle.re, z.im)};
}

template <typename T>
number<T> atanh(number<T> z) {
  const T a = fabs(z.re);
  const T distance = sycl::hypot(1 - a, z.im);
  return {copysign(sycl::log1p(4 * (a / distance) / distance) / 4, z.re),
          sycl::atan2(2 * z.im, mad(1 - a, 1 + a, -z.im * z.im)) / 2};
}

template <typename T>
number<T> project(number<T> z) {
  return z.is_infinite() ? number<T>{infinity<T>, copysign(T{0}, z.im)} : z;
}

} // namespace kiln::devicelib::complex

#define KILN_COMPLEX(name, ...)                                                                    \
  KILN_LIBC(name, complex::built_in<T>, (complex::built_in<T> argument),                           \
            [](complex::number<T> z) { return complex::__VA_ARGS__; }(argument))
KILN_COMPLEX(cacos, acos(z))
KILN_COMPLEX(cacosh, acosh(z))
KILN_COMPLEX(casin, asin(z))
KILN_COMPLEX(casinh, asin(z.times_i()).over_i())
KILN_COMPLEX(catan, atanh(z.times_i()).over_i())
KILN_COMPLEX(catanh, atanh(z))
KILN_COMPLEX(ccos, cosh(z.times_i()))
KILN_COMPLEX(ccosh, cosh(z))
KILN_COMPLEX(cexp, exp(z))
KILN_COMPLEX(clog, log(z))
KILN_COMPLEX(cproj, project(z))
KILN_COMPLEX(csin, sinh(z.times_i()).over_i())
KILN_COMPLEX(csinh, sinh(z))
KILN_COMPLEX(csqrt, root(z))
KILN_COMPLEX(ctan, tanh(z.times_i()).over_i())
KILN_COMPLEX(ctanh, tanh(z))
KILN_LIBC(cabs, T, (complex::built_in<T> z), sycl::hypot(__real__ z, __imag__ z))
KILN_LIBC(carg, T, (complex::built_in<T> z), sycl::atan2(__imag__ z, __real__ z))
KILN_LIBC(cpow, complex::built_in<T>, (complex::built_in<T> z, complex::built_in<T> w),
          complex::pow<T>(z, w))

#define KILN_COMPLEX_HELPER(name, symbol, type)                                                    \
  KILN_LIBC_NAMED(name, symbol, type, complex::built_in<T>, (T a, T b, T c, T d),                  \
                  complex::name<T>({a, b}, {c, d}))
KILN_COMPLEX_HELPER(multiply, "__mulsc3", float)
KILN_COMPLEX_HELPER(multiply, "__muldc3", double)
KILN_COMPLEX_HELPER(divide, "__divsc3", float)
KILN_COMPLEX_HELPER(divide, "__divdc3", double)
