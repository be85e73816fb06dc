// Writes the function that runs a bundle of work-items, from the function that runs one.
#pragma once

#include "jit/targets/cpu/access_groups.hpp"
#include "jit/targets/cpu/machine.hpp"
#include "jit/targets/cpu/shapes.hpp"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

namespace kiln::jit::cpu {

/// A strided value is held as a scalar base for each row. A varying one is a vector with an element
/// for each lane, row after row, or a structure of those. A null mask means every lane.
class vectorizer {
public:
  vectorizer(compilation& work, llvm::Function& item, const bundle& lanes);

  /// The new function takes the arguments of its first item, and returns false if it declines.
  llvm::Function& run();
  bool declines() const { return shapes_.declines(); }
  /// These are not ordered with other stores until a fence.
  bool has_streaming_stores() const { return has_streaming_stores_; }

private:
  using value_list = llvm::SmallVector<llvm::Value*, 4>;
  using emitter = llvm::function_ref<llvm::Value*()>;

  struct node_state {
    llvm::BasicBlock* start = nullptr;
    llvm::AllocaInst* arrived = nullptr; ///< The mask, while it is being collected.
    llvm::Value* mask = nullptr;
    bool has_lanes = false; ///< The mask is known not to be empty.
    llvm::SmallVector<unsigned, 2> anchored;
  };

  /// What is known about a guarded value.
  struct guess {
    llvm::Value* holds = nullptr; ///< Whether the value has its shape.
    bool is_doubtful = false;     ///< It can fail for more than an index that wraps round.
    bool is_in_long_chain = false;
    unsigned length = 0; ///< How many instructions give its vector if it fails.
    /// If set, its vector if it fails, so that a chain of guesses need not be repeated from the
    /// start.
    llvm::Value* otherwise = nullptr;
  };

  /// How many instructions of an address are repeated for each lane. Compilers emit two or three
  /// for one access; a longer chain is a pointer that moves on, and would be repeated at each step.
  static constexpr unsigned longest_lane_chain = 6;

  // control_flow.cpp
  void declare_variables();
  void emit_block(unsigned index);
  void enter_block(unsigned index);
  void clear_variables(unsigned index);
  bool is_known_to_have_lanes(unsigned index) const;
  bool needs_lanes(const llvm::BasicBlock& block) const;
  void emit_terminator(unsigned index);
  void send_lanes(unsigned from, llvm::BasicBlock* successor, llvm::Value* mask);
  void emit_loop_end(unsigned index);
  llvm::BasicBlock* start_of(unsigned index);
  llvm::BasicBlock* new_block(const llvm::Twine& name);
  llvm::AllocaInst* new_variable(llvm::Type* type);
  /// The value of whichever side runs, which may be null.
  llvm::Value* choose(llvm::Value* condition, emitter first, emitter second,
                      bool is_first_likely = true);

  // lane_values.cpp
  void bind_arguments();
  llvm::Value* scalar(llvm::Value* value, unsigned row = 0) const;
  llvm::Value* vector(llvm::Value* value);
  /// The scalar if the value is uniform, else the vector.
  llvm::Value* operand(llvm::Value* value);
  llvm::Value* strided_vector(llvm::Value* value);
  llvm::Value* lane(llvm::Value* value, unsigned index, unsigned depth = 0);
  llvm::Type* wide_type(llvm::Type* type) const;
  llvm::Value* splat(llvm::Value* value, unsigned count);
  llvm::Value* join(llvm::ArrayRef<llvm::Value*> rows);
  llvm::Value* row_of(llvm::Value* wide, unsigned row);
  llvm::Value* blend(llvm::Value* mask, llvm::Value* chosen, llvm::Value* otherwise);
  llvm::Value* advance(llvm::Value* base, std::int64_t distance);
  llvm::Constant* steps(llvm::Type* type, std::int64_t stride) const;
  llvm::Value* explicit_mask(llvm::Value* mask);
  llvm::Value* mask_bits(llvm::Value* mask);
  llvm::Value* insert_copy(const llvm::Instruction& model, llvm::ArrayRef<llvm::Value*> operands);
  /// Runs the instruction for one active lane after another.
  llvm::Value* replicate(llvm::Instruction& instruction);

  // strided_values.cpp
  void emit_strided(llvm::Instruction& instruction);
  void record_guess(llvm::Instruction& instruction, llvm::Value* holds);
  llvm::Value* emit_base(llvm::Instruction& instruction, unsigned row);
  llvm::Value* test_guard(llvm::Instruction& instruction, unsigned row);
  llvm::Value* test_comparison(llvm::ICmpInst& compare, unsigned row);
  llvm::Value* test_no_wrap(llvm::Value* value, unsigned row, bool is_signed);
  /// True unless the value is guarded and its guess fails.
  llvm::Value* has_its_shape(llvm::Value* value);
  llvm::Value* test_every_lane(llvm::Value* condition);
  llvm::Value* last_in_row(llvm::Value* value, unsigned row);

  // varying_values.cpp
  void emit(llvm::Instruction& instruction);
  llvm::Value* widen(llvm::Instruction& instruction);
  llvm::Value* widen_binary(llvm::BinaryOperator& operation);
  llvm::Value* widen_division(llvm::BinaryOperator& division);
  llvm::Value* widen_member_access(llvm::Instruction& access);
  llvm::Value* widen_call(llvm::CallInst& call);
  void emit_collective(llvm::CallInst& call);

  // memory_access.cpp
  llvm::Value* widen_load(llvm::LoadInst& load);
  llvm::Value* load_row(llvm::LoadInst& load, unsigned row);
  llvm::Value* gather(llvm::LoadInst& load);
  /// An address for each lane, or for one row if all are alike. An inactive lane gets an active
  /// one's.
  value_list readable_addresses(llvm::Value* address);
  void widen_store(llvm::StoreInst& store);
  void store_row(llvm::StoreInst& store, llvm::Value* values, unsigned row, bool is_masked);
  void find_streams();
  llvm::Value* widen_atomic(llvm::AtomicRMWInst& atomic);
  /// The distance between the lanes' addresses in elements, if it is a whole number.
  std::optional<std::int64_t> element_stride(llvm::Instruction& access) const;
  bool may_touch_inactive_lanes(llvm::Instruction& access) const;
  bool can_mask(llvm::Instruction& access) const;

  // grouped_access.cpp
  void find_groups(llvm::BasicBlock& block);
  bool spans(llvm::Instruction& load, unsigned length) const;
  /// These two return a vector for each of `length` neighbouring elements: of one row, and of all.
  value_list load_span(llvm::LoadInst& load, llvm::Value* start, unsigned length);
  value_list load_transposed(llvm::LoadInst& load, std::int64_t offset, unsigned length);
  void load_group(const access_group& group);
  void store_group(const access_group& group);

  compilation& work_;
  const llvm::DataLayout& layout_;
  const vector_unit unit_;
  const bundle lanes_;
  llvm::Function& item_;
  llvm::Function& output_;
  const shape_analysis shapes_;
  const schedule& schedule_;
  llvm::IRBuilder<llvm::InstSimplifyFolder> builder_;

  std::vector<node_state> states_;
  llvm::SmallVector<llvm::AllocaInst*> variables_;
  llvm::DenseMap<const llvm::PHINode*, llvm::SmallVector<llvm::AllocaInst*, 1>> phis_;
  llvm::BasicBlock* finished_ = nullptr;
  llvm::BasicBlock* declined_ = nullptr;
  llvm::Value* mask_ = nullptr;
  /// The stores that fill arrays which nothing else touches, and the bytes that an item touches.
  llvm::SmallPtrSet<const llvm::Instruction*, 4> streams_;
  std::uint64_t item_bytes_ = 0;
  bool has_streaming_stores_ = false;
  std::vector<access_group> groups_; ///< Of the current block.
  llvm::DenseMap<const llvm::Instruction*, const access_group*> group_of_;

  llvm::DenseMap<const llvm::Value*, value_list> bases_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> vectors_;
  llvm::DenseMap<const llvm::Value*, guess> guesses_;
  /// Vectors of strided values. They are made where they are used, which is often a cold path.
  llvm::DenseMap<const llvm::Value*, llvm::Value*> nearby_vectors_;
};

/// Whether a vector can have elements of this type.
inline bool is_lane_type(const llvm::Type* type) {
  return type->isIntOrPtrTy() || type->isFloatingPointTy();
}

} // namespace kiln::jit::cpu
