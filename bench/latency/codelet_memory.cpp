// Uses and drops 2,000 different codelets, and prints the process's memory after each 500.
#include <sycl/ext/kiln.hpp>

#include <cstdio>
#include <fstream>
#include <unistd.h>

SYCL_EXTERNAL int number();

int main() {
  namespace ext = sycl::ext::kiln;
  sycl::queue queue;
  int* out = sycl::malloc_shared<int>(1, queue);
  std::puts("| Codelets used | Resident memory |\n| --- | --- |");
  for (int used = 1; used <= 2000; ++used) {
    const auto code =
        ext::codelet::from_source("int number() { return " + std::to_string(used) + "; }");
    queue.single_task(ext::link([=] { *out = number(); }, code)).wait();
    if (*out != used) {
      return 1;
    }
    if (used % 500 == 0) {
      double size = 0;
      double resident_pages = 0;
      std::ifstream("/proc/self/statm") >> size >> resident_pages;
      std::printf("| %d | %.1f MB |\n", used, resident_pages * getpagesize() / 1e6);
    }
  }
  sycl::free(out, queue);
}
