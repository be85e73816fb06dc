// Memory in which kernels leave text for the host to print.
#pragma once

#include "device/device.hpp"

namespace kiln::runtime {

/// Global memory whose first 16 bytes are zero at the start of every run.
class kernel_output {
public:
  using consumer = void (*)(const void* data, std::size_t bytes);

  kernel_output(device& owner, std::size_t bytes, consumer consume);

  void* data() const { return memory_->data; }
  /// After a run: hands the contents to the consumer, and makes the memory ready for the next.
  void drain();

private:
  void clear_header();

  device& owner_;
  std::size_t bytes_;
  consumer consume_;
  std::unique_ptr<allocation> memory_;
};

/// A log in the format of base/format/print_log.hpp, which is printed when it is drained.
std::shared_ptr<kernel_output> open_print_log(device& owner);

/// Writes `text` whole and flushes it. A `warning` that is not empty goes to the standard error.
void print(std::string_view text, std::string_view warning);

} // namespace kiln::runtime
