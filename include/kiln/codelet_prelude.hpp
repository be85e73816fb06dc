// What every codelet's text gets without asking.
#pragma once

#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <math.h> // The overloads for float, outside namespace std too.

#include <sycl/sycl.hpp>
