// Looks up a processor's features.
#include "jit/targets/processor.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/TargetParser/X86TargetParser.h>

namespace kiln::jit {

bool processor_has_fma(llvm::StringRef name) {
  if (name.empty()) {
    return __builtin_cpu_supports("fma");
  }
  llvm::SmallVector<llvm::StringRef> features;
  if (llvm::X86::parseArchX86(name) != llvm::X86::CK_None) {
    llvm::X86::getFeaturesForCPU(name, features);
  }
  return llvm::is_contained(features, "fma");
}

} // namespace kiln::jit
