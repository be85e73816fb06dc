// Brings what kernels print to the standard output.
#include "api/output.hpp"

#include "base/format/print_log.hpp"

#include <cstdio>

namespace sycl::detail {

void print(std::string_view text, std::string_view warning) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  if (!warning.empty()) {
    std::fprintf(stderr, "kiln: %.*s\n", static_cast<int>(warning.size()), warning.data());
  }
}

void* open_print_log(handler& group) {
  constexpr std::size_t bytes = kiln::format::print_log_words * sizeof(std::uint64_t);
  return reserve_output(group, bytes, [](const void* log, std::size_t) {
    const auto [text, is_complete] = kiln::format::read_print_log(log);
    print(text, is_complete ? ""
                            : "a kernel called printf too often for one launch, and the rest of "
                              "its output is lost");
  });
}

} // namespace sycl::detail
