// Finds the loops in which a work-item may wait for another, and lets the others run meanwhile.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::jit::cpu {

// Both need loops in simplified form.

/// Whether a work-item may spin until another acts, as at a lock. In vector code the other could be
/// a lane that stands still until the loop has ended.
bool may_wait(llvm::Function& kernel);

/// Puts a `collective::pause` before each such loop, to which it returns now and then. False if
/// there is none. The new loops are not in simplified form.
bool pause_in_waits(llvm::Function& kernel);

} // namespace kiln::jit::cpu
