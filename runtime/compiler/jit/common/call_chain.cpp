// Says where something is in a kernel, in the user's names.
#include "jit/common/call_chain.hpp"

#include "base/format/record.hpp"
#include "base/text.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

namespace kiln::jit {
namespace {

/// Empty for the frames between the launch and the user's code.
std::string frame(llvm::StringRef symbol, const std::string& place) {
  const std::string name = readable_name(symbol);
  if (name.empty() || name.starts_with("kiln.") || name.starts_with("sycl::detail::") ||
      name.starts_with("sycl::ext::kiln::")) {
    return {};
  }
  return concat("\n  in ", name, place);
}

} // namespace

std::string readable_name(llvm::StringRef symbol) {
  // The linker adds a suffix to tell apart local functions of the same name.
  const std::string mangled = (symbol.starts_with("_Z") ? symbol.split('.').first : symbol).str();
  llvm::ItaniumPartialDemangler demangler;
  if (!symbol.starts_with("_Z") || demangler.partialDemangle(mangled.c_str()) ||
      !demangler.isFunction()) {
    return demangle(mangled);
  }
  const std::unique_ptr<char, void (*)(void*)> name(demangler.getFunctionName(nullptr, nullptr),
                                                    std::free);
  return name.get();
}

std::string inlined_stack(const llvm::Instruction& place) {
  std::string stack;
  for (const llvm::DILocation* at = place.getDebugLoc(); at != nullptr; at = at->getInlinedAt()) {
    const std::string line =
        at->getLine() == 0 ? "" : concat(" at ", at->getFilename().str(), ":", at->getLine());
    stack += frame(at->getScope()->getSubprogram()->getLinkageName(), line);
  }
  return stack;
}

std::string call_chain(compilation& work, const llvm::Instruction& place,
                       llvm::function_ref<bool(const llvm::Instruction&)> resembles) {
  const llvm::Function* entry = work.module->getFunction(format::entry_symbol);
  if (std::string stack = inlined_stack(place); !stack.empty() || entry == nullptr) {
    return stack;
  }
  llvm::MapVector<const llvm::Function*, const llvm::Function*> callers;
  callers.insert({entry, nullptr});
  for (std::size_t next = 0; next < callers.size(); ++next) {
    const llvm::Function* function = callers.begin()[next].first;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      if (resembles(instruction)) {
        std::string chain;
        for (; function != nullptr; function = callers.lookup(function)) {
          chain += frame(function->getName(), "");
        }
        return chain;
      }
      for (const llvm::Value* operand : instruction.operands()) {
        if (const auto* callee = llvm::dyn_cast<llvm::Function>(operand)) {
          callers.insert({callee, function});
        }
      }
    }
  }
  return {};
}

} // namespace kiln::jit
