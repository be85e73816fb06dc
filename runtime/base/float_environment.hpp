// Keeps a caller's rounding mode, flushing and traps away from kernels, compilers and drivers.
#pragma once

#include <cstdint>

namespace kiln {

/// While it lives, this thread rounds to nearest, keeps subnormal numbers and traps nothing, and so
/// do the threads that it starts. Afterwards the caller's modes are back, and so are its SSE flags.
/// Unlike <cfenv>, it takes only a few cycles where the modes are already these.
class default_float_environment {
public:
  default_float_environment() : sse_(read_sse()), x87_(read_x87()) {
    if ((sse_ & ~sse_flags) != default_sse) {
      write_sse(default_sse);
    }
    if (x87_ != default_x87) {
      write_x87(default_x87);
    }
  }
  default_float_environment(const default_float_environment&) = delete;
  default_float_environment& operator=(const default_float_environment&) = delete;
  ~default_float_environment() {
    if (read_sse() != sse_) {
      write_sse(sse_);
    }
    if (read_x87() != x87_) {
      write_x87(x87_);
    }
  }

private:
  static constexpr std::uint32_t default_sse = 0x1f80;
  static constexpr std::uint32_t sse_flags = 0x3f;
  static constexpr std::uint16_t default_x87 = 0x37f;

  static std::uint32_t read_sse() {
    std::uint32_t word = 0;
    asm volatile("stmxcsr %0" : "=m"(word) : : "memory");
    return word;
  }
  static std::uint16_t read_x87() {
    std::uint16_t word = 0;
    asm volatile("fnstcw %0" : "=m"(word) : : "memory");
    return word;
  }
  static void write_sse(std::uint32_t word) { asm volatile("ldmxcsr %0" : : "m"(word) : "memory"); }
  /// A flag that is left set would trap as soon as it is unmasked.
  static void write_x87(std::uint16_t word) {
    asm volatile("fnclex; fldcw %0" : : "m"(word) : "memory");
  }

  std::uint32_t sse_;
  std::uint16_t x87_;
};

} // namespace kiln
