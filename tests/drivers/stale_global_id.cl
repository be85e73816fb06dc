// Before a barrier under a condition in a loop, the first work-item has the global id that follows
// the group's last.
// RUN: run-opencl %s | FileCheck %s --match-full-lines
// The right answer: 0 1 2 3 4 5 6 7
// CHECK: 8 1 2 3 4 5 6 7
kernel void reproduce(global volatile int* words) {
  const size_t i = get_local_id(0);
  const int rounds = words[2];
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int round = 0; round < rounds; ++round) {
    words[i] = get_global_id(0);
    if (words[i] < 100) {
      barrier(CLK_GLOBAL_MEM_FENCE);
      words[i] = get_global_id(0);
      if (words[i] < 100) {
        barrier(CLK_GLOBAL_MEM_FENCE);
      }
    }
  }
}
