// Runs a function when a scope is left, also by an exception.
#pragma once

#include <utility>

namespace kiln {

template <typename Function>
class [[nodiscard]] on_scope_exit {
public:
  explicit on_scope_exit(Function function) : function_(std::move(function)) {}
  on_scope_exit(const on_scope_exit&) = delete;
  on_scope_exit& operator=(const on_scope_exit&) = delete;
  ~on_scope_exit() { function_(); }

private:
  Function function_;
};

} // namespace kiln
