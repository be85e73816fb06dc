// A value chosen by `uniform || varying` is taken to be the same for all, so after a barrier every
// work-item has the last one's.
// RUN: run-opencl %s | FileCheck %s --match-full-lines
// The right answer: 100 200 100 200 100 200 100 200
// CHECK: 200 200 200 200 200 200 200 200
kernel void reproduce(global volatile int* words) {
  const size_t i = get_local_id(0);
  int x = 100;
  if (get_group_id(0) == 5 || words[i] % 2 == 1) {
    words[i] = 0;
    x = 200;
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  words[i] = x;
}
