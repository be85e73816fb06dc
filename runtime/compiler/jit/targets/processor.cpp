// Looks up a processor's features.
#include "jit/targets/processor.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/TargetParser/X86TargetParser.h>

namespace kiln::jit {
namespace {

bool has_feature(llvm::StringRef name, llvm::StringRef feature) {
  llvm::SmallVector<llvm::StringRef> features;
  if (llvm::X86::parseArchX86(name) != llvm::X86::CK_None) {
    llvm::X86::getFeaturesForCPU(name, features);
  }
  return llvm::is_contained(features, feature);
}

} // namespace

bool processor_has_fma(llvm::StringRef name) {
  return name.empty() ? __builtin_cpu_supports("fma") : has_feature(name, "fma");
}

bool processor_converts_half(llvm::StringRef name) {
  return name.empty() ? __builtin_cpu_supports("f16c") : has_feature(name, "f16c");
}

bool processor_has_avx512(llvm::StringRef name) {
  return name.empty() ? __builtin_cpu_supports("avx512vl") : has_feature(name, "avx512vl");
}

} // namespace kiln::jit
