// sycl_ext_oneapi_native_math: two more functions whose accuracy is the implementation's choice.
#pragma once

#include <sycl/numeric/math.hpp>

namespace sycl::ext::oneapi::experimental::native {

template <typename T>
auto exp2(const T& x) -> decltype(sycl::exp2(x)) {
  return sycl::exp2(x);
}

template <typename T>
auto tanh(const T& x) -> decltype(sycl::tanh(x)) {
  return sycl::tanh(x);
}

} // namespace sycl::ext::oneapi::experimental::native
