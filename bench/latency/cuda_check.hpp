// Turns an error of CUDA's runtime into an exception.
#pragma once

#include <stdexcept>

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}
