// The kernel as a function of one work-item, which takes its place in the launch as arguments.
#pragma once

#include "jit/stage.hpp"
#include "jobs/native_abi.hpp"

#include <llvm/IR/Instructions.h>

namespace kiln::jit::cpu {

/// The first arguments of an item function, and of every function that is made from one.
enum class item_argument : unsigned {
  // The item's coordinates in its `item_space`. Vector lanes run along x, then y.
  x,
  y,
  z,
  item,  ///< The linear local id.
  lane,  ///< The item's index among those that run together.
  count, ///< How many lanes of a partial bundle are in use; for others, the length of a row.
  group_x,
  group_y,
  group_z,
  size_x, ///< The local size by axis or, for a range kernel, the global size.
  size_y,
  size_z,
  slots,        ///< How many items have private memory at once.
  cached_bytes, ///< As in `native::entry`.
  local_memory,
  private_memory,
  private_end,
  saved,  ///< The group's uniform values as the last barrier left them.
  saving, ///< Where they are kept for the next.
  first_parameter
};

inline llvm::Argument* argument(const llvm::Function& function, item_argument which) {
  return function.getArg(static_cast<unsigned>(which));
}

/// How the items that one call runs are numbered.
struct item_space {
  bool has_groups = false;
  /// Whether x is the linear id, from which the kernel computes the others.
  bool is_flat = false;
  /// Whether the kernel uses sub-groups, and its group is known to be just one. Such code often
  /// leaves out barriers.
  bool is_one_sub_group = false;
  /// The launch's axis for each coordinate. Axes of size 1 come last.
  std::array<unsigned, 3> axis{0, 1, 2};
  /// By coordinate; zero where it is known only at run time.
  std::array<std::uint64_t, 3> size{};

  bool is_one_item() const { return size == std::array<std::uint64_t, 3>{1, 1, 1}; }
};

item_space choose_item_space(const compilation& work);

/// Replaces the kernel by a function that takes its ids and the arena as arguments.
llvm::Function& make_item_function(compilation& work, const item_space& space);

/// An empty function with the arguments of `model`.
llvm::Function& create_sibling(llvm::Function& model, llvm::Type* result, const llvm::Twine& name);

/// The calls that make work-items wait for each other. At a pause, one lets the others run.
enum class collective : std::uint8_t { none, barrier, pause, sub_group_barrier, shuffle, ballot };

llvm::FunctionCallee declare_pause(llvm::Module& module);

collective collective_of(const llvm::Instruction& instruction);
llvm::SmallVector<llvm::CallInst*> find_collectives(llvm::Function& function);
bool uses_sub_groups(llvm::Function& function);
/// Whether it has a barrier or a pause.
bool stops_for_group(llvm::Function& function);

/// Whether only the thread that runs the group can reach this address.
bool is_in_arena(const llvm::Value* pointer);

} // namespace kiln::jit::cpu
