// A loop with two entries after a barrier crashes the compiler.
// RUN: not --crash run-opencl %s
// With one entry it runs, so the jump is the cause.
// RUN: grep -v '^ *goto' %s > %t/reducible.cl
// RUN: run-opencl %t/reducible.cl | FileCheck %s --match-full-lines
// CHECK: 42 22 26 30 34 38 42 20
kernel void reproduce(global volatile int* words) {
  const size_t i = get_local_id(0);
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (words[i] % 2 == 1) {
    goto inside;
  }
  while (words[i] < 20) {
    words[i] += 3;
  inside:
    words[i] *= 2;
  }
}
