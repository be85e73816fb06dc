// The macros that the specification requires, and the one that exports from the library.
#pragma once

#include <kiln/abi/markers.hpp>
#include <sycl/detail/features.hpp>

#if __cplusplus < 201703L
#error "SYCL 2020 needs C++17 or later"
#endif

#ifndef __clang__
#error "SYCL code must be compiled with kiln++"
#endif

#ifndef SYCL_LANGUAGE_VERSION
#define SYCL_LANGUAGE_VERSION 202012L
#endif
#define SYCL_IMPLEMENTATION_KILN 1
#define SYCL_FEATURE_SET_FULL 1
#define __SYCL_SINGLE_SOURCE__ 1
#define SYCL_EXTERNAL KILN_EXTERNAL

#define KILN_API __attribute__((visibility("default")))
