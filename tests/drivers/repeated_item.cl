// In a group that is one work-item wide, code before a barrier under a condition runs twice. PoCL
// puts barriers around these loops by itself.
// RUN: run-opencl %s | FileCheck %s --match-full-lines
// The right answer: 10 111 212 13 114 215 16 117
// CHECK: 20 121 222 23 124 225 26 127
__attribute__((reqd_work_group_size(1, 1, 1))) kernel void reproduce(global volatile int* words) {
  const size_t i = get_group_id(0);
  if (i > 100) {
    return;
  }
  words[i] += 10;
  for (int round = 0; round < i % 3; ++round) {
    words[i] += 100;
  }
  for (int round = 0; round < words[i] / 10000; ++round) {
    words[i] += 1;
  }
}
