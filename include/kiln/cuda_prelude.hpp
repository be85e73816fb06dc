// What every CUDA text gets without asking: the language of NVIDIA's programming guide, as C++.
#pragma once

#include <assert.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <kiln/abi/markers.hpp>
#include <kiln/cuda/atomics.hpp>
#include <kiln/cuda/conversions.hpp>
#include <kiln/cuda/half.hpp>
#include <kiln/cuda/integers.hpp>
#include <kiln/cuda/math.hpp>
#include <kiln/cuda/ptx.hpp>
#include <kiln/cuda/threads.hpp>
#include <kiln/cuda/vectors.hpp>
#include <kiln/cuda/warp.hpp>
#include <kiln/text_markers.hpp>

#undef KILN_IN_MODES
#undef KILN_SAME_BITS

#define __global__ KILN_KERNEL
#define __shared__ KILN_LOCAL
#define __constant__ __attribute__((annotate("kiln.constant")))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __forceinline__ inline

// All code is device code and is inlined, and each kernel is compiled for its block's size.
#define __device__
#define __host__
#define __noinline__
#define __inline_hint__
#define __grid_constant__
#define __launch_bounds__(...)
#define __maxnreg__(...)

// Texts choose their code by these. Volta's functions are the newest that are all here.
#define __CUDA_ARCH__ 700
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
