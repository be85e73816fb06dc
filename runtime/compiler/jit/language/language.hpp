// The stages that bring more of ordinary C++ into the form that every target takes.
//
// Each leaves alone what it cannot rewrite, for `validate` to refuse if it is still there.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit {

/// Rewrites the common intrinsics of SSE and AVX, and empty inline assembly, as generic IR.
llvm::Error lower_host_instructions(compilation& work);

/// Turns each call through a pointer into a choice among the functions that it can reach, and each
/// recursion into a loop over a bounded stack. Inlines what that makes possible.
llvm::Error resolve_calls(compilation& work);

/// Where every path leads to a failure, fails in place of the first call that no device can make.
llvm::Error cut_failing_paths(compilation& work);

/// Makes a hierarchical kernel fit for groups that have all their work-items, if the job asks.
llvm::Error spread_work_items(compilation& work);

/// Computes what the kernel does with constants of type long double.
llvm::Error fold_long_double(compilation& work);

/// Holds each `__bf16` in an integer, and computes with it in float. Likewise each `half`, unless
/// the target has them.
llvm::Error lower_short_floats(compilation& work);
/// That for each `half`. If the target `has_conversions` to and from float, it uses them.
void lower_halves(llvm::Function& kernel, bool has_conversions);

/// Gives each call to `__kiln_device_local_object`, and each local variable, a place ahead of the
/// local accessors.
llvm::Error place_local_objects(compilation& work);

/// Turns `__kiln_device_global` into a load from the launch's table. It follows `simplify`, so that
/// a kernel which no longer uses a variable needs no table.
llvm::Error lower_globals(compilation& work);

} // namespace kiln::jit
