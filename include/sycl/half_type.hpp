// A name that programs written for DPC++ include.
#pragma once

#include <sycl/sycl.hpp>
