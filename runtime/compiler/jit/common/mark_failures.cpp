// Recognises the ways in which C++ code gives up, and makes a failure site of each.
#include "base/text.hpp"
#include "jit/common/call_chain.hpp"
#include "jit/common/failures.hpp"
#include "jit/common/stages.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <optional>

namespace kiln::jit {
namespace {

struct failure {
  std::string message;
  llvm::SmallVector<llvm::Value*, 2> values;
};

/// The argument, if it is a string literal.
std::string text_of(const llvm::CallInst& call, unsigned index) {
  llvm::StringRef text;
  const bool is_literal = index < call.arg_size() &&
                          call.getArgOperand(index)->getType()->isPointerTy() &&
                          llvm::getConstantStringInfo(call.getArgOperand(index), text);
  return is_literal ? text.str() : "";
}

failure assertion(const llvm::CallInst& call, unsigned condition, unsigned file, unsigned line,
                  unsigned function) {
  std::string message = concat("assertion '", text_of(call, condition), "' failed");
  const auto* number = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(line));
  if (number != nullptr && !text_of(call, file).empty()) {
    message += concat(" at ", text_of(call, file), ":", number->getZExtValue(), ", in ",
                      text_of(call, function));
  }
  return {message};
}

/// std::__throw_out_of_range_fmt and its kin. Formats show their first two sizes.
failure library_throw(const llvm::CallInst& call, llvm::StringRef exception) {
  failure found{concat("threw std::", exception.str())};
  std::string text = text_of(call, 0);
  for (std::size_t at = text.find("%zu"); at != std::string::npos && found.values.size() < 2;
       at = text.find("%zu")) {
    const unsigned argument = found.values.size() + 1;
    if (argument >= call.arg_size() || !call.getArgOperand(argument)->getType()->isIntegerTy(64)) {
      break;
    }
    text.replace(at, 3, program::value_placeholder(found.values.size()));
    found.values.push_back(call.getArgOperand(argument));
  }
  found.message += text.empty() ? "" : ": " + text;
  return found;
}

/// A `throw` expression allocates, constructs and then throws. None of that runs on a device; the
/// type and the first string literal on the way there make the message.
failure throw_expression(const llvm::CallInst& allocation) {
  std::string type = "an exception";
  std::string text;
  for (const llvm::User* user : allocation.users()) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call != nullptr && call->getCalledOperand()->getName() == "__cxa_throw") {
      const std::string info = demangle(call->getArgOperand(1)->getName());
      type = llvm::StringRef(info).split("typeinfo for ").second.str();
    }
  }
  for (const llvm::Instruction* next = &allocation; next != nullptr && text.empty();
       next = next->getNextNode()) {
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(next)) {
      text = text_of(*call, 1);
    }
  }
  return {concat("threw ", type, text.empty() ? "" : ": ", text)};
}

std::optional<failure> recognize(const llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || callee->getName().starts_with("__kiln_")) {
    return std::nullopt;
  }
  const std::string readable = readable_name(callee->getName());
  llvm::StringRef name = readable;
  if (name == "__assert_fail" && call.arg_size() == 4) {
    return assertion(call, 0, 1, 2, 3);
  }
  if (name == "std::__glibcxx_assert_fail" && call.arg_size() == 4) {
    return assertion(call, 3, 0, 1, 2);
  }
  if (name == "__cxa_allocate_exception") {
    return throw_expression(call);
  }
  if (name.consume_front("std::__throw_")) {
    name.consume_back("_fmt");
    return library_throw(call, name);
  }
  if (name == "__cxa_rethrow" || name == "std::rethrow_exception") {
    return failure{"rethrew an exception"};
  }
  if (name == "llvm.trap" || name == "llvm.debugtrap") {
    return failure{"reached a trap"};
  }
  for (const char* ending : {"abort", "exit", "_Exit", "quick_exit", "std::terminate"}) {
    if (name == ending) {
      return failure{concat("called ", ending)};
    }
  }
  return std::nullopt;
}

} // namespace

llvm::Error mark_failures(compilation& work) {
  bool found_any = false;
  for (llvm::BasicBlock& block : work.kernel()) {
    for (llvm::Instruction& instruction : block) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (const std::optional<failure> found = call != nullptr ? recognize(*call) : std::nullopt) {
        fail_at(work, instruction, found->message, found->values);
        found_any = true;
        break;
      }
    }
  }
  if (found_any) {
    llvm::EliminateUnreachableBlocks(work.kernel());
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
