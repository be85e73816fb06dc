// Uses and drops 2,000 different codelets, and prints the process's memory after each 500.
#include "resident_memory.hpp"

#include <sycl/ext/kiln.hpp>

#include <cstdio>

SYCL_EXTERNAL int number();

int main() {
  namespace ext = sycl::ext::kiln;
  sycl::queue queue;
  int* out = sycl::malloc_shared<int>(1, queue);
  for (int used = 1; used <= 2000; ++used) {
    const auto code =
        ext::codelet::from_source("int number() { return " + std::to_string(used) + "; }");
    queue.single_task(ext::link([=] { *out = number(); }, code)).wait();
    if (*out != used) {
      return 1;
    }
    if (used % 500 == 0) {
      std::printf("resident_memory\t%d\t%ld\t0\tsize\n", used, bench::resident_bytes());
    }
  }
  sycl::free(out, queue);
}
