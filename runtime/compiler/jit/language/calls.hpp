// The parts of `resolve_calls`.
#pragma once

#include "jit/stage.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace kiln::jit {

/// Devices have no function pointers, so a function's address becomes a number.
class indirect_calls {
public:
  explicit indirect_calls(compilation& work) : work_(work) {}

  /// Expands the kernel's calls through pointers. Returns whether there was one to expand.
  bool expand();

  /// Call it last, when every function that a pointer led to has been inlined.
  void finish();

private:
  struct target {
    llvm::Function* function;
    llvm::GlobalVariable* table; ///< The constant that holds its address, or null for the code.
    std::optional<std::int64_t> virtual_slot; ///< In bytes from where objects point into `table`.
  };
  struct choice {
    llvm::SmallMapVector<llvm::Function*, llvm::ConstantInt*, 8> functions;
    bool is_complete = true;
  };

  void number_functions();
  llvm::Constant* numbered(llvm::Constant* value, bool is_vtable, std::int64_t index);
  choice choice_for(llvm::CallInst& call) const;
  void expand(llvm::CallInst& call, const choice& options);

  compilation& work_;
  std::vector<target> targets_;
  bool is_numbered_ = false;
};

/// Numbered virtual tables have no type information, so each read of it is to be refused.
void refuse_typeid(llvm::Module& module);

/// One of `numbers` never equals the host's address of the same function, so each comparison of one
/// with a value that is not constant is to be refused.
void refuse_comparisons(llvm::Function& kernel,
                        const llvm::SmallPtrSetImpl<const llvm::Value*>& numbers);

/// Rewrites each recursive function that the kernel reaches. Returns whether there was one.
llvm::Expected<bool> remove_recursion(compilation& work);

} // namespace kiln::jit
