// Platforms, devices, queues, events and memory.
#pragma once

#include <sycl/runtime/accessor.hpp>
#include <sycl/runtime/device_copyable.hpp>
#include <sycl/runtime/image.hpp>
#include <sycl/runtime/interop.hpp>
#include <sycl/runtime/kernel_bundle.hpp>
#include <sycl/runtime/local_accessor.hpp>
#include <sycl/runtime/queue.hpp>
#include <sycl/runtime/usm.hpp>
