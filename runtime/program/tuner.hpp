// Makes forms of a hot kernel in which the arguments that never change are constants.
#pragma once

#include "program/builder.hpp"
#include "program/observer.hpp"

#include <atomic>

namespace kiln::program {

/// Belongs to one variant of a kernel. One thread at a time may call it.
class tuner : public std::enable_shared_from_this<tuner> {
public:
  /// Null if `general`, the code for `work`, has no argument to fold. It starts with the form that
  /// an earlier run made, if the arguments in `closure` are the same.
  static std::shared_ptr<tuner> start(const builder& device, const format::record& kernel,
                                      const executable& general, const job& work,
                                      const std::byte* closure);
  tuner(const builder& device, observer arguments)
      : device_(device), arguments_(std::move(arguments)) {}

  /// Null unless a form for these arguments is ready.
  const std::shared_ptr<executable>* code_for(const std::byte* closure) const;
  /// For a launch that got the general code. Returns the arguments to fold, once it is time.
  std::optional<argument_values> note_launch(const std::byte* closure);
  void fold_in_background(argument_values steady, job work);

private:
  struct form {
    argument_values arguments;
    std::shared_ptr<executable> code;
  };

  void add(form made);

  const builder& device_;
  observer arguments_;
  /// Only the first `count_` are read, and only the one after them is written.
  std::array<form, observer::max_variants + 1> forms_;
  std::atomic<std::size_t> count_ = 0;
};

} // namespace kiln::program
