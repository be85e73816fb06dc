// Every built-in function. It needs neither vec nor marray nor the runtime, and of the standard
// library only traits and limits, so it is also the prelude of a codelet.
#pragma once

#include <sycl/numeric/common.hpp>
#include <sycl/numeric/geometric.hpp>
#include <sycl/numeric/integer.hpp>
#include <sycl/numeric/math.hpp>
#include <sycl/numeric/math_pairs.hpp>
#include <sycl/numeric/relational.hpp>
