// Ends a path to a failure before it builds a message that only the host could.
#include "base/text.hpp"
#include "jit/common/call_chain.hpp"
#include "jit/common/failures.hpp"
#include "jit/language/language.hpp"
#include "jit/math/math.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <set>

namespace kiln::jit {
namespace {

bool needs_the_host(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr || call->isInlineAsm()) {
    return false;
  }
  const llvm::Function* callee = call->getCalledFunction();
  if (callee == nullptr) {
    return true;
  }
  const llvm::StringRef name = callee->getName();
  const bool prints =
      llvm::is_contained({"printf", "__printf_chk", "puts", "putchar"}, std::string_view(name));
  return !callee->isIntrinsic() && !is_math_function(*callee) && !prints &&
         !name.starts_with("__kiln_") && !name.starts_with("kiln.");
}

/// Strings and streams check their own arguments while they build the real message.
bool is_incidental(llvm::StringRef message) {
  message = message.split('\n').first;
  return message.contains(": basic_string") || message.starts_with("threw std::bad_alloc") ||
         message.starts_with("threw std::bad_array_new_length") ||
         message.starts_with("threw std::bad_cast");
}

/// The failure that follows `start`, without its stack. Empty if none does.
std::string failure_after(const compilation& work, llvm::BasicBlock& start) {
  std::set<std::string> messages;
  for (llvm::BasicBlock* block : llvm::depth_first(&start)) {
    const auto* last =
        llvm::dyn_cast_or_null<llvm::CallInst>(block->getTerminator()->getPrevNode());
    if (last == nullptr || !last->doesNotReturn() || last->getCalledFunction() == nullptr) {
      continue;
    }
    if (const llvm::StringRef name = last->getCalledFunction()->getName(); name != "kiln.fail") {
      messages.insert(concat("called '", readable_name(name), "', which does not return"));
    } else if (const llvm::StringRef site =
                   work.artifact.failure_sites[constant_argument(*last, 0)];
               !is_incidental(site)) {
      // The values that a message shows have not been computed yet.
      messages.insert(site.split('\n').first.split('\x01').first.str());
    }
  }
  return messages.size() > 1 ? "took a path that ends in a throw or an abort"
         : messages.empty()  ? ""
                             : *messages.begin();
}

} // namespace

llvm::Error cut_failing_paths(compilation& work) {
  llvm::df_iterator_default_set<llvm::BasicBlock*> can_return;
  for (llvm::BasicBlock& block : work.kernel()) {
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) {
      for ([[maybe_unused]] llvm::BasicBlock* before :
           llvm::inverse_depth_first_ext(&block, can_return)) {
      }
    }
  }
  // Only the first such call on each path matters, and all messages are found before any is cut.
  std::vector<std::pair<llvm::Instruction*, std::string>> cuts;
  for (auto next = llvm::df_begin(&work.kernel()); next != llvm::df_end(&work.kernel());) {
    llvm::BasicBlock& block = **next;
    const auto call =
        can_return.contains(&block) ? block.end() : llvm::find_if(block, needs_the_host);
    if (call == block.end()) {
      ++next;
      continue;
    }
    if (std::string message = failure_after(work, block); !message.empty()) {
      cuts.emplace_back(&*call, std::move(message));
    }
    next.skipChildren();
  }
  for (const auto& [call, message] : cuts) {
    fail_at(work, *call, message);
  }
  if (!cuts.empty()) {
    llvm::EliminateUnreachableBlocks(work.kernel());
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
