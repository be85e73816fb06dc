// Holds a queue's asynchronous errors until the program asks for them.
#pragma once

#include <kiln/abi/counted.hpp>
#include <sycl/exception.hpp>

#include <atomic>
#include <mutex>

namespace kiln::runtime {

using sycl::detail::counted;
using sycl::detail::ref;

/// Thread-safe. Events share it with the queue, so errors can be asked for after the queue is gone.
class error_sink final : public counted {
public:
  /// With no handler, delivering an error prints it and terminates the program.
  explicit error_sink(sycl::async_handler handler) : handler_(std::move(handler)) {}

  void add(std::exception_ptr error);
  /// Calls the handler, if there are errors that it has not seen.
  void deliver();

  /// Whether the queue has no handles and no commands left, and every error was delivered.
  bool is_spent() const { return is_closed_ && !has_errors_; }
  void close() { is_closed_ = true; }

private:
  ~error_sink() override;
  void destroy() noexcept override;

  sycl::async_handler handler_;
  std::mutex mutex_;
  std::vector<std::exception_ptr> errors_;
  std::atomic<bool> has_errors_ = false;
  std::atomic<bool> is_closed_ = false;
};

} // namespace kiln::runtime
