// Reduces the host's debug information to the line table that device code keeps.
#pragma once

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Function.h>

namespace kiln::plugin {

/// The host's scopes refer to its compile unit, and so to every type and global in the file.
/// Copies get scopes of their own, which hold only names, files and lines.
class line_table {
public:
  explicit line_table(llvm::Module& module) : module_(module), builder_(module) {}

  /// Moves the locations in `copy` from the scopes of `original` to a new one.
  void rescope(llvm::Function& copy, const llvm::Function& original);

  /// Declares the compile unit in a module that will hold rescoped functions.
  void declare_in(llvm::Module& module) const;

private:
  llvm::Module& module_;
  llvm::DIBuilder builder_;
  llvm::DICompileUnit* unit_ = nullptr;
};

} // namespace kiln::plugin
