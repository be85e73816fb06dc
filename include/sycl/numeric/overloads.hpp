// Macros that define a built-in function for float, double, half and their arrays.
//
// The scalar overloads are templates only so that they lose ties: under `using namespace sycl`,
// `sqrt(2.0)` calls <cmath>'s function and is not ambiguous.
#pragma once

#include <kiln/abi/math.hpp>
#include <sycl/numeric/elementwise.hpp>
#include <sycl/numeric/half.hpp>

#define KILN_MATH_PARAMETERS_ternary(T) (T x, T y, T z)

#define KILN_WIDENED_unary (static_cast<float>(x))
#define KILN_WIDENED_binary (static_cast<float>(x), static_cast<float>(y))
#define KILN_WIDENED_ternary (static_cast<float>(x), static_cast<float>(y), static_cast<float>(z))
#define KILN_WIDENED_with_int (static_cast<float>(x), y)

#define KILN_SCALAR_unary typename V::value_type
#define KILN_SCALAR_binary typename V::value_type
#define KILN_SCALAR_ternary typename V::value_type
#define KILN_SCALAR_with_int int

/// One overload, whose parameters are `x`, `y` and `z`.
#define KILN_OVERLOAD(Result, name, signature, T, ...)                                             \
  template <typename = void>                                                                       \
  inline Result name KILN_MATH_PARAMETERS_##signature(T) {                                         \
    return __VA_ARGS__;                                                                            \
  }

/// A half is computed as a float.
#define KILN_FLOAT_FUNCTION(name, signature, for_float, for_double)                                \
  KILN_OVERLOAD(float, name, signature, float, for_float)                                          \
  KILN_OVERLOAD(double, name, signature, double, for_double)                                       \
  KILN_OVERLOAD(half, name, signature, half, sycl::name KILN_WIDENED_##signature)                  \
  KILN_ELEMENTWISE_WITH(sycl, name, KILN_SCALAR_##signature)

/// A function that is the same expression for every type.
#define KILN_FLOAT_FORMULA(name, signature, formula)                                               \
  KILN_FLOAT_FUNCTION(name, signature, formula, formula)
