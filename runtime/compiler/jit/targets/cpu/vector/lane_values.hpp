// Holds the form that each value of an item function has in the function for a bundle.
#pragma once

#include "jit/targets/cpu/vector/lane_builder.hpp"

#include <llvm/ADT/MapVector.h>

namespace kiln::jit::cpu {

/// What is known about a guarded value.
struct guess {
  llvm::Value* holds = nullptr;  ///< Whether the value has its shape.
  bool is_doubtful = false;      ///< It can fail for more than an index that wraps round.
  bool is_in_long_chain = false; ///< It follows from a value that has `otherwise`.
  unsigned length = 0;           ///< How many instructions give its vector if it fails.
  /// If set, its vector if it fails, so that a chain of guesses is not repeated from its start.
  llvm::Value* otherwise = nullptr;
};

/// How many instructions of an address are repeated for each lane. Compilers emit two or three for
/// one access; a longer chain is a pointer that moves on, and would be repeated at each step.
inline constexpr unsigned longest_lane_chain = 6;

/// A strided value is held as a scalar base for each row, and a varying one as a wide value.
class lane_values {
public:
  using emitter = llvm::function_ref<llvm::Value*()>;

  /// Binds the arguments of `item` to those of the builder's function.
  lane_values(compilation& work, lane_builder& builder, const llvm::Function& item,
              const shape_analysis& shapes);

  compilation& work() const { return work_; }
  lane_builder& builder() const { return builder_; }
  const shape_analysis& shapes() const { return shapes_; }

  /// One base serves for all rows.
  void set_bases(const llvm::Value* value, const value_list& bases) { bases_[value] = bases; }
  void set_vector(const llvm::Value* value, llvm::Value* wide) { vectors_[value] = wide; }
  void set_guess(const llvm::Value* value, const guess& made) { guesses_[value] = made; }

  llvm::Value* scalar(llvm::Value* value, unsigned row = 0) const;
  llvm::Value* vector(llvm::Value* value);
  /// The scalar if the value is uniform, else the vector.
  llvm::Value* operand(llvm::Value* value);
  llvm::Value* lane(llvm::Value* value, unsigned index, unsigned depth = 0);
  llvm::Value* last_in_row(llvm::Value* value, unsigned row);

  guess guess_about(const llvm::Value* value) const { return guesses_.lookup(value); }
  /// True unless the value is guarded and its guess fails.
  llvm::Value* has_its_shape(llvm::Value* value);

  /// Builds a branch. The result is the value of whichever side runs, which may be null.
  llvm::Value* choose(llvm::Value* condition, emitter first, emitter second,
                      bool is_first_likely = true);
  /// Call on moving to a block that the last one does not dominate.
  void forget_nearby_vectors() { nearby_vectors_.clear(); }

private:
  llvm::Value* strided_vector(llvm::Value* value);

  compilation& work_;
  lane_builder& builder_;
  const shape_analysis& shapes_;
  const bundle& lanes_;
  llvm::DenseMap<const llvm::Value*, value_list> bases_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> vectors_;
  llvm::DenseMap<const llvm::Value*, guess> guesses_;
  /// Vectors of strided values. They are made where they are used, which is often a cold path.
  llvm::MapVector<const llvm::Value*, llvm::Value*> nearby_vectors_;
};

/// What each part of the vectoriser works with.
class vector_writer {
protected:
  explicit vector_writer(lane_values& values)
      : values_(values), builder_(values.builder()), shapes_(values.shapes()),
        lanes_(builder_.lanes()), layout_(builder_.output().getDataLayout()) {}

  lane_values& values_;
  lane_builder& builder_;
  const shape_analysis& shapes_;
  const bundle& lanes_;
  const llvm::DataLayout& layout_;
};

} // namespace kiln::jit::cpu
