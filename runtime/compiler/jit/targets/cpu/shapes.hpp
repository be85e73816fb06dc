// Finds how each value of an item function differs between the lanes that run together.
#pragma once

#include "jit/targets/cpu/item_function.hpp"
#include "jit/targets/cpu/schedule.hpp"

namespace kiln::jit::cpu {

/// The work-items that one call of a vector function runs: `rows` rows of `width` neighbours.
struct bundle {
  unsigned width = 1; ///< A power of two, of which the first x is a multiple.
  unsigned rows = 1;
  /// Only the first `item_argument::count` lanes are in use.
  bool is_partial = false;
  /// The function may test its guesses before it has any effect, and return false if one fails.
  bool may_decline = false;
  /// Neighbours along x run one after another, so stores can fill cache lines without reading them.
  bool may_bypass_caches = false;

  unsigned lanes() const { return width * rows; }
};

/// Within a row, the active lane `l` of a strided value holds `base + l * stride`, wrapping round.
struct shape {
  bool is_strided = false;
  std::int64_t stride = 0; ///< In bytes for a pointer.
  bool same_rows = false;  ///< Every row has the same values.
  /// The active lanes do not wrap round between each other, as signed or as unsigned numbers.
  bool no_signed_wrap = false;
  bool no_unsigned_wrap = false;
  /// That leaves out lanes that overflowed and will discard the result. The base may be theirs.
  bool excepts_poison = false;
  /// All this is a guess that a scalar test can confirm, as for `i % n` or `min(i, n)`.
  bool is_guarded = false;

  static shape varying(bool same_rows = false) { return {.same_rows = same_rows}; }
  static shape strided(std::int64_t stride, bool same_rows) {
    return {true, stride, same_rows, true, true};
  }

  bool is_exact() const { return is_strided && !is_guarded; }
  bool is_uniform_in_row() const { return is_exact() && stride == 0; }
  bool is_uniform() const { return is_uniform_in_row() && same_rows; }
  bool operator==(const shape&) const = default;
};

/// What must hold for an instruction to have its shape, given that its operands have theirs.
enum class guard : std::uint8_t {
  none,
  no_wrap,        ///< Operand 0 does not wrap round within a row.
  same_result,    ///< That, and a monotonic function gives the same in the first and last lane.
  same_period,    ///< That, and the remainder does not start again.
  keeps_operand,  ///< A minimum, maximum or select picks its strided operand in every lane.
  spares_low_bits ///< A bitwise operation keeps, or else clears, all bits that differ in a row.
};

class shape_analysis {
public:
  using block_set = llvm::SmallPtrSet<const llvm::BasicBlock*, 16>;

  /// For the lanes of one bundle.
  shape_analysis(llvm::Function& item, const bundle& lanes);
  /// For all the items of a group, which do not run at the same time: uniform or varying.
  /// Whatever the blocks that are `out_of_step` compute is varying.
  explicit shape_analysis(llvm::Function& item, const block_set& out_of_step = {});

  shape operator[](const llvm::Value* value) const;
  /// Whether the analysis has yet to reach it, round a loop. It will then look at its users again.
  bool is_pending(const llvm::Value* value) const {
    return llvm::isa<llvm::Instruction>(value) && !shapes_.contains(value);
  }
  /// Whether an operand is certain not to wrap round between the lanes that run its user.
  bool has_no_wrap(const llvm::Use& operand, bool is_signed) const;
  guard guard_of(const llvm::Instruction& instruction) const {
    return guards_.lookup(&instruction);
  }
  /// Whether the function declines unless this instruction's guess holds. Its shape is then exact.
  bool is_speculated(const llvm::Instruction& instruction) const {
    return speculated_.contains(&instruction);
  }
  bool declines() const { return !speculated_.empty(); }

  const cpu::schedule& schedule() const { return schedule_; }

private:
  void find_guessable(llvm::Function& item);
  void solve();
  bool visit(llvm::Instruction& instruction);
  shape merge(const llvm::PHINode& phi) const;
  shape transfer(llvm::Instruction& instruction);

  std::optional<bundle> lanes_;
  block_set out_of_step_;
  cpu::schedule schedule_;
  llvm::DenseMap<const llvm::Value*, shape> shapes_;
  llvm::DenseMap<const llvm::Instruction*, guard> guards_;
  llvm::SmallPtrSet<const llvm::Value*, 32> poison_free_;
  llvm::SmallPtrSet<const llvm::Instruction*, 16> guessable_;
  llvm::SmallPtrSet<const llvm::Instruction*, 16> speculated_;
};

/// The instructions that addresses and branches are computed from.
llvm::SmallPtrSet<const llvm::Value*, 32> find_steering_values(llvm::Function& item);

/// Whether an extension, shift, division, comparison, minimum or maximum reads signed numbers.
bool reads_signed(const llvm::Instruction& instruction, const shape& operand);

} // namespace kiln::jit::cpu
