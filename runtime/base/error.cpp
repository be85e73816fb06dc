// Prints an error that has nowhere else to go.
#include "base/error.hpp"

#include <cstdio>

namespace kiln {

void print_error(const char* context, const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& thrown) {
    std::fprintf(stderr, "kiln: %s: %s\n", context, thrown.what());
  } catch (...) {
    std::fprintf(stderr, "kiln: %s: an exception that is not a std::exception\n", context);
  }
}

} // namespace kiln
