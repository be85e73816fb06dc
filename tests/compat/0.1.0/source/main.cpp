// Runs the tests of one side or two. Each argument is a library to load, or the name of a side.
#include "side.hpp"

#include <cstdio>
#include <dlfcn.h>

int main(int argc, char** argv) {
  std::vector<std::pair<std::string, const side*>> sides;
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    const bool is_library = contains(argument, ".so");
    void* found = is_library ? dlopen(argument.c_str(), RTLD_NOW | RTLD_GLOBAL)
                             : dlsym(RTLD_DEFAULT, (argument + "_side").c_str());
    if (found == nullptr) {
      std::fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
    if (!is_library) {
      sides.emplace_back(argument, reinterpret_cast<side* (*)()>(found)());
    }
  }

  int passed = 0;
  int failed = 0;
  for (std::size_t index = 0; index < sides.size(); ++index) {
    const auto& [name, own] = sides[index];
    for (const side::test& test : own->tests) {
      if (test.alone == nullptr && sides.size() == 1) {
        continue;
      }
      // Printed first, so that a crash names its test.
      std::fprintf(stderr, "%s: %s\n", name.c_str(), test.name);
      try {
        test.alone != nullptr ? test.alone()
                              : test.exchange(*sides[(index + 1) % sides.size()].second->offered);
        ++passed;
      } catch (const std::exception& error) {
        std::fprintf(stderr, "  FAILED: %s\n", error.what());
        ++failed;
      }
    }
  }
  std::fprintf(stderr, "%d passed, %d failed\n", passed, failed);
  return passed > 0 && failed == 0 ? 0 : 1;
}
