// PoCL puts barriers around a uniform loop even inside one that the work-items leave at different
// times, so they all repeat equally often.
// RUN: run-opencl %s | FileCheck %s --match-full-lines
// The right answer: 3 6 9 12 15 18 21 24
// CHECK: 24 24 24 24 24 24 24 24
kernel void reproduce(global volatile int* words) {
  const size_t i = get_local_id(0);
  int left = words[i];
  words[i] = 0;
  do {
#pragma nounroll
    for (int round = 0; round < 3; ++round) {
      words[i] += 1;
    }
  } while (left-- > 0);
}
