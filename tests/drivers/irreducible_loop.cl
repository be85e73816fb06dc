// A loop with two entries after a barrier crashes the compiler.
// RUN: not --crash run-opencl %s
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
