// What the common stages need to know about a target, and the list of targets.
#pragma once

#include "jit/stage.hpp"

#include <span>

namespace llvm {
class CallInst;
}

namespace kiln::jit {

namespace math {
struct function;
}

struct target_hooks {
  /// If set, gives the stages that targets share, which run before `stages`.
  std::span<const stage> (*first_stages)() = nullptr;
  /// They follow the common stages, and the last sets `artifact.code`.
  ///
  /// They receive one valid, simplified function, `void kiln_kernel(parameters...)`, with the
  /// host's data layout and every pointer in address space 0:
  ///  - Its arguments are `artifact.parameters` (integers, floating-point numbers and pointers,
  ///    which may carry `align`), then the closure's address unless `artifact.closure` is none.
  ///  - All else is inlined. Allocas are static, globals are constant, and nothing unwinds.
  ///  - It calls only LLVM's intrinsics, the maths of math.def, and these of abi/intrinsics.hpp:
  ///    global_id, local_id, group_id (each with a constant axis below `job.dimensions`), barrier,
  ///    local_memory, address_space, and the sub-group's shuffles, ballot and barrier.
  ///    `launch_value` gives what the rest became.
  std::span<const stage> stages;
  /// For a dump of the code.
  const char* file_extension;
  /// Whether the rest of a closure may be an argument, where it fits.
  bool takes_closure_by_value;
  /// Decides whether a product and a sum are fused, where the source allows it.
  bool (*has_fused_multiply_add)(const program::target&);
  /// Whether to inline the device library's definition of a function, if it has one. The target's
  /// stages lower the calls that are left.
  bool (*prefers_library)(const program::target&, const math::function&);
  /// Rewrites a statement of inline assembly if it is the target's own. Null if none can be.
  bool (*adopt_assembly)(llvm::CallInst&) = nullptr;
};

/// The attribute of a statement that `adopt_assembly` took.
inline constexpr llvm::StringLiteral adopted_assembly = "kiln-adopted";

// Each is defined in the stages.cpp of its folder.
extern const target_hooks cpu_hooks;
extern const target_hooks spirv_hooks;
extern const target_hooks spirv_cpu_hooks;
extern const target_hooks bitcode_hooks;
extern const target_hooks ptx_hooks;

const target_hooks& hooks_for(const program::target& device);

} // namespace kiln::jit
