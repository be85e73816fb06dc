// What the JIT's stages share: the compilation they work on, and how they fail.
#pragma once

#include "jobs/job.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <any>
#include <memory>

namespace llvm {
class TargetMachine;
}

namespace kiln::jit {

struct compilation {
  const program::job& job;
  llvm::LLVMContext& context;
  std::unique_ptr<llvm::Module> module;
  program::artifact& artifact;
  /// Set by a target's first stage, if LLVM generates its code.
  std::shared_ptr<llvm::TargetMachine> machine;
  /// What a target's stages hand on to each other, besides the module.
  std::any target_state;

  llvm::Function& kernel() const { return *module->getFunction(program::artifact::entry_name); }
};

/// One step of a pipeline. Each is timed, can be dumped and verified, and can end a FileCheck test.
struct stage {
  const char* name;
  llvm::Error (*run)(compilation&);
};

/// A fault in the user's kernel. Any other llvm::Error is reported as a fault in Kiln.
llvm::Error invalid_kernel(const llvm::Twine& message);
/// The kernel needs something that this device lacks.
llvm::Error unsupported_kernel(const llvm::Twine& message);

/// The 64-bit member of `program::launch_block` at `offset`, for use anywhere in the kernel: a
/// constant if the job knows it, else a parameter. Adding a parameter replaces the kernel's
/// llvm::Function and its arguments, but keeps its blocks and instructions.
llvm::Value* launch_value(compilation& work, std::size_t offset);

} // namespace kiln::jit
