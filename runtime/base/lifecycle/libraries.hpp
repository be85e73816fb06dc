// Loads compilers and drivers as guests of a process that belongs to someone else.
#pragma once

#include "base/float_environment.hpp"
#include "base/lifecycle/processors.hpp"

#include <array>
#include <csignal>
#include <string>

namespace kiln {

/// `dlopen`, for a library that stays loaded and whose symbols stay its own. Its static objects
/// outlive the program's, and it leaves the program's signal handlers in place.
void* open_library(const std::string& path);

/// Surrounds a call in which such a library may start threads or install signal handlers. Its
/// threads get all of the process's processors and the default floating-point modes, and its
/// handlers are taken out again.
class guest_call {
public:
  guest_call();
  guest_call(const guest_call&) = delete;
  guest_call& operator=(const guest_call&) = delete;
  ~guest_call();

private:
  default_float_environment modes_;
  unpinned_thread processors_;
  /// By number. The real-time signals, which follow, are of no interest to these libraries.
  std::array<struct sigaction, SIGSYS + 1> handlers_{};
  stack_t stack_{};
};

} // namespace kiln
