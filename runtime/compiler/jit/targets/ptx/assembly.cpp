// Rewrites inline PTX, which Clang parsed as the host's assembly, for LLVM's PTX back end.
#include "jit/targets/ptx/ptx.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>

namespace kiln::jit {
namespace {

/// PTX's constraint for a register of this type, or nothing.
llvm::StringRef register_for(const llvm::Type* type) {
  if (type->isFloatTy() || type->isDoubleTy()) {
    return type->isFloatTy() ? "f" : "d";
  }
  if (type->isPointerTy() || type->isIntegerTy(64)) {
    return "l";
  }
  return type->isIntegerTy(32) ? "r" : type->isIntegerTy(16) || type->isHalfTy() ? "h" : "";
}

/// Nothing if an operand has no such register.
std::optional<std::string> constraints_for(const llvm::CallInst& call, llvm::StringRef given) {
  llvm::Type* result = call.getType();
  std::vector<std::string> constraints;
  unsigned outputs = 0;
  unsigned inputs = 0;
  for (llvm::StringRef each : llvm::split(given, ',')) {
    if (each.empty() || each.starts_with("~")) {
      if (each == "~{memory}") { // The other clobbers are the host's registers.
        constraints.push_back(each.str());
      }
      continue;
    }
    const llvm::StringRef kind = each.ltrim("=&");
    const bool is_output = each.starts_with("=");
    if (kind != "r" && (is_output || (kind != "n" && kind != "i" && !llvm::isDigit(kind[0])))) {
      return std::nullopt;
    }
    const llvm::Type* type = !is_output             ? call.getArgOperand(inputs++)->getType()
                             : result->isStructTy() ? result->getStructElementType(outputs++)
                                                    : result;
    const llvm::StringRef same = kind == "r" ? register_for(type) : kind;
    if (same.empty()) {
      return std::nullopt;
    }
    constraints.push_back((each.drop_back(kind.size()) + same).str());
  }
  return llvm::join(constraints, ",");
}

/// On the host, braces and bars choose between dialects. A statement without operands
/// still has its special registers escaped.
std::string without_dialects(llvm::StringRef text) {
  std::string plain;
  while (!text.empty()) {
    plain += text.consume_front("$$")   ? "$$"
             : text.consume_front("%%") ? "%"
             : text.consume_front("$(") ? "{"
             : text.consume_front("$)") ? "}"
             : text.consume_front("$|") ? "|"
                                        : std::exchange(text, text.drop_front()).take_front();
  }
  return plain;
}

/// Its instructions end with a semicolon, and all but three have a suffix.
bool is_ptx(llvm::StringRef text) {
  text = text.trim("{} \t\n");
  return text.consume_back(";") &&
         (text.contains('.') || text == "trap" || text == "exit" || text == "brkpt");
}

} // namespace

bool adopt_inline_ptx(llvm::CallInst& call) {
  const auto& parsed = *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
  const std::string text = without_dialects(parsed.getAsmString());
  const auto constraints = constraints_for(call, parsed.getConstraintString());
  if (!is_ptx(text) || !constraints) {
    return false;
  }
  call.setCalledOperand(
      llvm::InlineAsm::get(call.getFunctionType(), text, *constraints, parsed.hasSideEffects()));
  call.setConvergent(); // It may be one of a warp's instructions.
  return true;
}

} // namespace kiln::jit
