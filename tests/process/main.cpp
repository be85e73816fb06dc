// Runs the scenario that the argument names.
#include "process/scenario.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) {
    return 2;
  }
  scenarios().at(argv[1])();
} catch (const sycl::exception& error) {
  std::puts(error.what());
  return 1;
}
