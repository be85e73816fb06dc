// Kiln's extensions to SYCL 2020.
#pragma once

#include <sycl/sycl.hpp>

#include <sycl/ext/kiln/codelet.hpp>
#include <sycl/ext/kiln/graph.hpp>
#include <sycl/ext/kiln/kernel.hpp>
#include <sycl/ext/kiln/link.hpp>
#include <sycl/ext/kiln/precompile.hpp>
#include <sycl/ext/kiln/specialized.hpp>
#include <sycl/ext/kiln/statistics.hpp>

#define SYCL_EXT_KILN 1
