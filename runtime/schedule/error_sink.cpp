// Holds a queue's asynchronous errors until the program asks for them.
#include "schedule/error_sink.hpp"

#include "base/error.hpp"
#include "schedule/scheduler_lock.hpp"

namespace kiln::runtime {

void error_sink::add(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  errors_.push_back(std::move(error));
  has_errors_ = true;
}

void error_sink::deliver() {
  if (!has_errors_) {
    return;
  }
  std::vector<std::exception_ptr> errors;
  {
    const std::lock_guard lock(mutex_);
    errors.swap(errors_);
    has_errors_ = false;
  }
  if (errors.empty()) {
    return;
  }
  if (handler_) {
    handler_(sycl::exception_list(std::move(errors)));
    return;
  }
  for (const auto& error : errors) {
    print_error("asynchronous error, and the queue has no handler", error);
  }
  std::terminate();
}

error_sink::~error_sink() = default;

void error_sink::destroy() noexcept {
  for (const auto& error : errors_) {
    print_error("asynchronous error that nothing asked for", error);
  }
  // The handler may own SYCL objects, whose destructors need the scheduler.
  if (handler_ || !errors_.empty()) {
    scheduler_lock::run_unlocked([this] { delete this; });
  } else {
    delete this;
  }
}

} // namespace kiln::runtime
