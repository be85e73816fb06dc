// Folds the logarithm of a constant long double in the host's code, as GCC does and LLVM does not.
#pragma once

#include <llvm/IR/PassManager.h>

namespace kiln::plugin {

/// libstdc++ takes two of them for each random number of a floating-point type.
struct fold_logarithms : llvm::PassInfoMixin<fold_logarithms> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&);
};

} // namespace kiln::plugin
