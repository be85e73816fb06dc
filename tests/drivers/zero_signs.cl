// sinpi, cospi, tanpi and atanpi give zeros of the wrong sign. Each word is one sign bit.
// RUN: run-opencl %s | FileCheck %s --match-full-lines
// The right answer: 0 1 0 0 1 0 1 1
// CHECK: 1 0 1 0 0 1 1 0
kernel void reproduce(global int* words) {
  const float zero = words[0];
  barrier(CLK_GLOBAL_MEM_FENCE);
  const float results[] = {sinpi(zero + 1),    sinpi(zero - 1), cospi(zero + 0.5f),
                           cospi(zero + 1.5f), tanpi(zero + 1), tanpi(zero - 1),
                           tanpi(-zero),       atanpi(-(double)zero)};
  words[get_local_id(0)] = signbit(results[get_local_id(0)]);
}
