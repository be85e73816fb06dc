// The function whose text the run-time compilers are given, and how they are timed on it.
#pragma once

#include "stopwatch.hpp"

#include <cmath>
#include <stdexcept>
#include <string>

namespace bench {

constexpr int morse_count = 1024;

/// Item i evaluates the function at 1 + i * morse_step.
constexpr double morse_step = 1.0 / morse_count;

/// A different text for each `depth`. `exp` is the dialect's name for the exponential.
inline std::string morse_text(int depth, const std::string& exp) {
  return "double morse(double r) { const double x = 1 - " + exp + "(-4.5 * (r - 1.12)); return " +
         std::to_string(depth) + " * (x * x - 1); }\n";
}

/// `run(depth)` compiles that text, runs it and returns the last item's value. The first text pays
/// for loading the compiler, so it is reported apart.
template <typename Run>
void time_texts(int texts, Run run) {
  for (int depth = 1; depth <= texts; ++depth) {
    double value = 0;
    const double seconds = seconds_for([&] { value = run(depth); });
    const double x = 1 - std::exp(-4.5 * (1 + (morse_count - 1) * morse_step - 1.12));
    if (!(std::abs(value - depth * (x * x - 1)) < 1e-12)) {
      throw std::runtime_error("the compiled function's result is wrong");
    }
    report(depth == 1 ? "first_text_to_result" : "text_to_result", seconds);
  }
}

} // namespace bench
