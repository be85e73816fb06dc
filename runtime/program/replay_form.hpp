// What graphs keep about a compiled kernel: how it was made, what it touches, and its other forms.
#pragma once

#include "jobs/fusion.hpp"
#include "program/builder.hpp"
#include "program/observer.hpp"

#include <map>
#include <span>

namespace kiln::program {

/// Belongs to one `executable`, which may itself be fused. Thread-safe. Whatever compiles may throw
/// sycl::exception.
class replay_form {
public:
  replay_form(const builder& device, job made_from, std::vector<format::capture> closure_captures,
              const executable& general, std::optional<fusion> parts = std::nullopt);

  /// Of a kernel that is not fused. The first call compiles.
  const program::footprint& footprint();
  bool has_footprint() const;

  /// Notes the arguments of a recorded launch. One that differs between two is not folded again, in
  /// any graph, so a value that keeps changing costs one compilation.
  void note_arguments(const std::byte* closure);
  /// Code in which arguments with these values are constants, or null.
  std::shared_ptr<executable> folded_for(const std::byte* closure, bool may_compile);

  /// The fused kernel that starts with this one, whose members have these forms. Null if it is not
  /// in memory and may not be compiled.
  std::shared_ptr<executable> fused(job whole, fusion parts, std::vector<format::capture> pointers,
                                    std::span<replay_form* const> members, bool may_compile);

  const std::shared_ptr<const job> work;
  const std::vector<format::capture> captures;

private:
  struct folded_form {
    argument_values arguments;
    std::shared_ptr<executable> code;
  };

  const builder& device_;
  const std::optional<fusion> parts_;
  const std::uint64_t serial_; ///< No other form in this process has it.

  // Under one mutex for all forms, which is never held during a build.
  bool is_relaxed_ = false; ///< Only once it has a footprint, or if it is fused.
  std::unique_ptr<const program::footprint> footprint_;
  observer arguments_;
  std::vector<folded_form> folded_;
  std::map<std::string, std::shared_ptr<executable>> fused_;
};

} // namespace kiln::program
