// Compiles CUDA text through NVRTC, and loads it.
#pragma once

#include "cuda_check.hpp"

#include <nvrtc.h>
#include <string>

inline void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) {
    throw std::runtime_error(nvrtcGetErrorString(status));
  }
}

inline std::string nvrtc_architecture() {
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  return "--gpu-architecture=compute_" + std::to_string(10 * device.major + device.minor);
}

inline std::string compile_to_ptx(const std::string& source, const std::string& architecture) {
  const char* option = architecture.c_str();
  nvrtcProgram program;
  size_t size = 0;
  check(nvrtcCreateProgram(&program, source.c_str(), "text.cu", 0, nullptr, nullptr));
  check(nvrtcCompileProgram(program, 1, &option));
  check(nvrtcGetPTXSize(program, &size));
  std::string ptx(size, '\0');
  check(nvrtcGetPTX(program, ptx.data()));
  check(nvrtcDestroyProgram(&program));
  return ptx;
}

/// It stays loaded until the process ends.
inline cudaKernel_t load_kernel(const std::string& ptx, const char* name) {
  cudaLibrary_t library;
  cudaKernel_t kernel;
  check(cudaLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  check(cudaLibraryGetKernel(&kernel, library, name));
  return kernel;
}
