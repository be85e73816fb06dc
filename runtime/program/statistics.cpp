// The log of KILN_LOG=jit.
#include "program/statistics.hpp"

#include "base/settings.hpp"

#include <cstdio>

namespace kiln::program {

bool is_logging() {
  static const bool is_on = settings::get().log.find("jit") != std::string::npos;
  return is_on;
}

void log_line(const std::string& text) {
  if (is_logging()) {
    std::fprintf(stderr, "kiln: %s\n", text.c_str());
  }
}

} // namespace kiln::program
