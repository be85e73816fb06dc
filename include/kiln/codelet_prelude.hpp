// What every codelet's text gets without asking.
#pragma once

#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <math.h> // The overloads for float, outside namespace std too.

#define KILN_NO_STANDARD_HEADERS // Streams and containers would only slow every codelet down.
#include <sycl/sycl.hpp>

#include <kiln/text_markers.hpp>
#include <sycl/ext/kiln/specialized.hpp>
