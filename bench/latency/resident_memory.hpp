// How much memory the process holds.
#pragma once

#include <fstream>
#include <unistd.h>

namespace bench {

inline long resident_bytes() {
  long size = 0;
  long resident_pages = 0;
  std::ifstream("/proc/self/statm") >> size >> resident_pages;
  return resident_pages * getpagesize();
}

} // namespace bench
