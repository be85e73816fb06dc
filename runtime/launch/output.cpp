// Memory in which kernels leave text for the host to print.
#include "launch/output.hpp"

#include "base/float_environment.hpp"
#include "base/format/print_log.hpp"

#include <cstdio>

namespace kiln::runtime {
namespace {

constexpr std::array<std::byte, 16> empty_header{};
constexpr std::size_t output_alignment = 128;

} // namespace

kernel_output::kernel_output(device& owner, std::size_t bytes, consumer consume)
    : owner_(owner), bytes_(bytes), consume_(consume),
      memory_(allocate_or_throw(owner, memory_kind::device, std::max(bytes, empty_header.size()),
                                output_alignment)) {
  clear_header();
}

void kernel_output::clear_header() {
  owner_.copy(memory_->data, empty_header.data(), empty_header.size());
}

void kernel_output::drain() {
  const default_float_environment modes; // They decide how numbers are written.
  if (memory_->is_on_host()) {
    consume_(memory_->data, bytes_);
  } else {
    const auto copy = std::make_unique_for_overwrite<std::byte[]>(bytes_);
    owner_.copy(copy.get(), memory_->data, bytes_);
    consume_(copy.get(), bytes_);
  }
  clear_header();
}

std::shared_ptr<kernel_output> open_print_log(device& owner) {
  constexpr std::size_t bytes = format::print_log_words * sizeof(std::uint64_t);
  return std::make_shared<kernel_output>(owner, bytes, [](const void* log, std::size_t) {
    const auto [text, is_complete] = format::read_print_log(log);
    print(text, is_complete ? ""
                            : "a kernel called printf too often for one launch, and the rest of "
                              "its output is lost");
  });
}

void print(std::string_view text, std::string_view warning) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  if (!warning.empty()) {
    std::fprintf(stderr, "kiln: %.*s\n", static_cast<int>(warning.size()), warning.data());
  }
}

} // namespace kiln::runtime
