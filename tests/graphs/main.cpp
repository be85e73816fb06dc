// Runs random graphs of commands, and compares each with running its steps one by one.
// usage: command_graphs FIRST_SEED COUNT
#include "graphs/plan.hpp"

#include <cstdio>

int main(int argc, char** argv) {
  if (argc != 3 || std::stoull(argv[2]) == 0) {
    std::fputs("usage: command_graphs FIRST_SEED COUNT\n", stderr);
    return 2;
  }
  const unsigned long long first = std::stoull(argv[1]);
  const unsigned long long count = std::stoull(argv[2]);
  for (unsigned long long seed = first; seed < first + count; ++seed) {
    const graphs::plan program = graphs::make_plan(seed);
    const graphs::outcome expected = graphs::run_serially(program);
    graphs::outcome got;
    try {
      got = graphs::run_with_sycl(program);
    } catch (const std::exception& error) {
      std::puts(error.what());
    }
    if (got != expected) {
      std::printf("seed %llu: %zu errors of %zu, and the arrays are %s\n%s", seed, got.errors,
                  expected.errors, got.arrays == expected.arrays ? "right" : "wrong",
                  graphs::describe(program).c_str());
      return 1;
    }
  }
  std::printf("%llu graphs agree\n", count);
}
