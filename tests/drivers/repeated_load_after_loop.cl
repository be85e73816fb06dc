// A value that was loaded before a uniform loop is loaded again after it: PoCL puts barriers there.
// RUN: run-opencl %s | FileCheck %s --match-full-lines
// The right answer: 110 111 112 113 114 115 116 117
// CHECK: 220 220 220 220 220 220 220 220
kernel void reproduce(global int* words) {
  const size_t i = get_local_id(0);
  const int before = words[i];
  words[i] = 100;
#pragma nounroll
  for (int round = 0; round < 20; ++round) {
    ((volatile global int*)words)[i] += round & 1;
  }
  words[i] += before;
}
