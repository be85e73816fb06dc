// A value that was loaded before a barrier is loaded again after it.
// RUN: run-opencl %s | FileCheck %s --match-full-lines
// The right answer: 7 1 3 5 7 9 11 13
// CHECK: 7 8 10 13 17 22 28 35
kernel void reproduce(global int* words) {
  const size_t i = get_local_id(0);
  const int before = words[(i + 7) % 8];
  barrier(CLK_GLOBAL_MEM_FENCE);
  words[i] += before;
}
