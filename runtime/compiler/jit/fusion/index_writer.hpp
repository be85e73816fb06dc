// Writes a kernel's offsets and sizes as expressions that the runtime can work out for a launch.
#pragma once

#include "jit/loop_analyses.hpp"
#include "jit/stage.hpp"
#include "jobs/fusion.hpp"

namespace kiln::jit {

/// The kernel must not change while one lives.
class index_writer {
public:
  explicit index_writer(compilation& work);

  program::index_expression value_of(llvm::Value* integer);
  /// The distance in bytes from `origin` to `pointer`.
  program::index_expression offset_of(llvm::Value* pointer, const llvm::Value* origin);
  /// The upper bounds on ids that hold in the block.
  std::vector<program::index_guard> guards_of(const llvm::BasicBlock& block);

private:
  /// For a condition that is known to have the value `holds`.
  void add_guards(llvm::Value* condition, bool holds, std::vector<program::index_guard>& guards,
                  unsigned depth = 0);
  program::index_expression expression_of(const llvm::SCEV* value);
  void write(const llvm::SCEV* value);
  void write_extended(const llvm::SCEV* value, bool is_signed);
  /// Each of these returns false, and writes nothing, if it cannot express the value.
  bool write_operation(const llvm::SCEV* value);
  bool write_recurrence(const llvm::SCEVAddRecExpr& value);
  bool write_leaf(const llvm::Value* value);

  const compilation& work_;
  const bool visits_points_;
  loop_analyses found_;

  // Of the expression that is being written.
  program::index_expression terms_;
  const llvm::Value* visit_ = nullptr;
};

} // namespace kiln::jit
