// Enqueues copies and fills on one of the driver's streams.
#pragma once

#include "cuda/cuda_device.hpp"
#include "device/operation.hpp"

namespace kiln::cuda {

// At least one operand is in a device's memory. The context must be current.
void enqueue(cuda_device& owner, stream_handle stream, const runtime::copy_operation& copy);
void enqueue(stream_handle stream, const runtime::fill_operation& fill);

} // namespace kiln::cuda
