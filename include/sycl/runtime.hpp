// Platforms, devices, queues, events and memory.
#pragma once

#include <sycl/detail/config.hpp>
