// Watches a kernel's scalar arguments, and decides when a variant with them folded is worth making.
#pragma once

#include "base/format/record.hpp"
#include "jobs/job.hpp"

#include <optional>

namespace kiln::program {

/// Some of a kernel's arguments, and a value for each.
struct argument_values {
  std::uint64_t mask = 0; ///< Bit `i` stands for the observer's `i`th argument.
  std::vector<known_bytes> values;

  bool match(const std::byte* closure) const;
};

/// A state machine with no clock or thread of its own.
class observer {
public:
  /// A kernel is hot once it has been launched this often, over at least this long.
  static constexpr std::uint32_t hot_launches = 4;
  static constexpr std::uint64_t hot_nanoseconds = 100'000'000;
  /// A GPU's launches return at once, so their times say nothing, and a core is free to compile.
  /// There so many make a kernel hot too, and so many times as many for each further variant.
  static constexpr std::uint32_t hot_gpu_launches = 8;
  static constexpr std::uint32_t max_variants = 3;

  /// Watches the parameters that come from the closure and are not pointers.
  observer(const format::record& kernel, const std::vector<parameter>& parameters,
           bool is_on_gpu = false);

  /// False once there is nothing left to find.
  bool is_watching() const { return steady_ != 0 && proposed_ < max_variants; }

  /// Notes a launch that no variant matched. Returns the arguments that have never changed, when
  /// the kernel has become hot. An argument that changes once is never folded again, so one that
  /// keeps changing costs no compilation.
  std::optional<argument_values> note_launch(const std::byte* closure, std::uint64_t now);

  /// Notes a launch's values alone. Returns the mask of the arguments that have never changed.
  std::uint64_t note_values(const std::byte* closure);
  std::uint64_t steady() const { return steady_; }

  /// The values in `closure` of the arguments in `mask`.
  argument_values select(std::uint64_t mask, const std::byte* closure) const;

private:
  struct argument {
    std::uint32_t offset;
    std::uint32_t size;
    std::uint64_t first_value = 0;
  };

  std::vector<argument> arguments_;
  std::uint64_t steady_ = 0;
  std::uint64_t last_proposal_ = 0;
  std::uint32_t proposed_ = 0;
  bool has_values_ = false;
  std::uint64_t enough_launches_;
  std::uint64_t launches_ = 0; ///< Since `steady_` last changed.
  std::uint64_t since_ = 0;
};

} // namespace kiln::program
