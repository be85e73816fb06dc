// What the JIT's stages share: the compilation they work on, and how they fail.
#pragma once

#include "jobs/job.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <span>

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

  llvm::Function& kernel() const { return *module->getFunction(program::artifact::entry_name); }
};

/// One step of a pipeline. Each is timed, dumped, and can be run alone in a FileCheck test.
struct stage {
  const char* name;
  llvm::Error (*run)(compilation&);
};

/// A fault in the user's kernel. Any other llvm::Error is reported as a fault in Kiln.
llvm::Error invalid_kernel(const llvm::Twine& message);
/// The kernel needs something that this device lacks.
llvm::Error unsupported_kernel(const llvm::Twine& message);

/// The stages that follow the common ones, for each code format. The last sets `artifact.code`.
///
/// They receive one valid, simplified function, `void kiln_kernel(parameters...)`, with the host's
/// data layout and every pointer in address space 0:
///  - Its arguments are `artifact.parameters` (integers, floating-point numbers and pointers, which
///    may carry `align`), then the closure's address unless `artifact.closure` is
///    none.
///  - All else is inlined. Allocas are static, globals are constant, and nothing unwinds.
///  - It calls only LLVM's intrinsics, the maths of math.def, and these of abi/intrinsics.hpp:
///    global_id, local_id, group_id (each with a constant axis below `job.dimensions`), barrier,
///    local_memory, address_space, and the sub-group's shuffles, ballot and barrier.
///    `launch_value` gives what the rest became.
std::span<const stage> cpu_stages();
std::span<const stage> spirv_stages();
std::span<const stage> ptx_stages();

/// The 64-bit member of `program::launch_block` at `offset`, for use anywhere in the kernel: a
/// constant if the job knows it, else a parameter. Adding a parameter replaces the kernel's
/// llvm::Function and its arguments, but keeps its blocks and instructions.
llvm::Value* launch_value(compilation& work, std::size_t offset);

} // namespace kiln::jit
