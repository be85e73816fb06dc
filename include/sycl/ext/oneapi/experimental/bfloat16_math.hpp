// The other name under which programs include the maths of bfloat16.
#pragma once

#include <sycl/ext/oneapi/bfloat16_math.hpp>
