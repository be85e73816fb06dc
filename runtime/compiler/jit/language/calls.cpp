// Removes the calls that inlining alone cannot.
#include "jit/language/calls.hpp"

#include "jit/common/stages.hpp"
#include "jit/language/language.hpp"

namespace kiln::jit {

llvm::Error resolve_calls(compilation& work) {
  // How deeply such calls may nest. A recursion through pointers never ends, and is refused.
  constexpr int max_rounds = 6;
  indirect_calls pointers(work);
  for (int round = 0; round < max_rounds; ++round) {
    const bool has_expanded = pointers.expand();
    llvm::Expected<bool> had_recursion = remove_recursion(work);
    if (!had_recursion) {
      return had_recursion.takeError();
    }
    if (!has_expanded && !*had_recursion) {
      break;
    }
    if (llvm::Error error = inline_calls(work)) {
      return error;
    }
  }
  pointers.finish();
  return llvm::Error::success();
}

} // namespace kiln::jit
