// Runs a compiler on a stack that is deep enough for it, whatever thread asked.
#include "base/large_stack.hpp"

#include "base/float_environment.hpp"

#include <exception>
#include <pthread.h>

namespace kiln {
namespace {

/// Address space only: pages that are never touched cost nothing.
constexpr std::size_t stack_bytes = std::size_t{512} << 20;

struct task {
  const std::function<void()>& work;
  std::exception_ptr error;
};

void* run_task(void* argument) {
  auto& current = *static_cast<task*>(argument);
  const default_float_environment exact_folding;
  try {
    current.work();
  } catch (...) {
    current.error = std::current_exception();
  }
  return nullptr;
}

} // namespace

void run_on_large_stack(const std::function<void()>& work) {
  task current{work, nullptr};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, run_task, &current) == 0;
  pthread_attr_destroy(&attributes);
  if (started) {
    pthread_join(thread, nullptr);
  } else {
    run_task(&current); // Under a tight limit on memory, the caller's stack is the best there is.
  }
  if (current.error) {
    std::rethrow_exception(current.error);
  }
}

} // namespace kiln
