// Inline PTX in CUDA text. A few instructions run on every device, and the rest on NVIDIA's.
#include "text/inline_ptx.hpp"

#include "base/text.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclLookups.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <algorithm>

namespace kiln::rtc {
namespace {

using llvm::Value;

/// One instruction, all of whose operands are the statement's or are special registers.
struct instruction {
  std::string name;
  std::vector<unsigned> outputs;
  std::vector<unsigned> inputs;
};

/// `text` is as LLVM has it, with "$0" for "%0" and "$(" for "{".
std::optional<instruction> parse(llvm::StringRef text, unsigned output_count) {
  instruction parsed;
  text = text.trim("$(){}; \t\n");
  parsed.name = text.take_while([](char next) { return llvm::isAlnum(next) || next == '.'; });
  text = text.drop_front(parsed.name.size());
  while (!(text = text.ltrim(", \t\n")).empty()) {
    if (text.consume_front("$(") || text.consume_front("$)")) {
      continue;
    }
    if (unsigned number = 0; text.consume_front("$") && !text.consumeInteger(10, number)) {
      const bool is_output = number < output_count;
      (is_output ? parsed.outputs : parsed.inputs)
          .push_back(number - (is_output ? 0 : output_count));
    } else if (text.consume_front("%")) {
      const llvm::StringRef special =
          text.take_while([](char next) { return llvm::isAlnum(next) || next == '_'; });
      parsed.name = concat("special.", special.str());
      text = text.drop_front(special.size());
    } else {
      return std::nullopt;
    }
  }
  return parsed.outputs.size() == output_count ? std::optional(parsed) : std::nullopt;
}

unsigned bits_of(const llvm::Type* type) { return type->getPrimitiveSizeInBits(); }

/// The values side by side as one integer, the first in the lowest bits. Null if one is a pointer.
Value* pack(llvm::IRBuilder<>& builder, llvm::ArrayRef<Value*> values) {
  Value* whole = nullptr;
  for (Value* value : values) {
    if (bits_of(value->getType()) == 0) {
      return nullptr;
    }
    Value* part = builder.CreateBitCast(value, builder.getIntNTy(bits_of(value->getType())));
    if (whole != nullptr) {
      const unsigned below = bits_of(whole->getType());
      llvm::Type* wider = builder.getIntNTy(below + bits_of(part->getType()));
      part = builder.CreateOr(builder.CreateZExt(whole, wider),
                              builder.CreateShl(builder.CreateZExt(part, wider), below));
    }
    whole = part;
  }
  return whole;
}

/// The statement's result, with the bits of `whole`. Null if they are not as many.
Value* unpack(llvm::IRBuilder<>& builder, Value* whole, llvm::Type* result,
              llvm::ArrayRef<unsigned> outputs) {
  Value* all = llvm::PoisonValue::get(result);
  unsigned used = 0;
  for (const unsigned index : outputs) {
    llvm::Type* type = result->isStructTy() ? result->getStructElementType(index) : result;
    if (bits_of(type) == 0 || used + bits_of(type) > bits_of(whole->getType())) {
      return nullptr;
    }
    Value* part = builder.CreateBitCast(
        builder.CreateTrunc(builder.CreateLShr(whole, used), builder.getIntNTy(bits_of(type))),
        type);
    all = result->isStructTy() ? builder.CreateInsertValue(all, part, index) : part;
    used += bits_of(type);
  }
  return used == bits_of(whole->getType()) ? all : nullptr;
}

/// Null if it is not provided.
Value* translate(llvm::IRBuilder<>& builder, llvm::CallInst& call, llvm::StringRef text) {
  llvm::Type* result = call.getType();
  const auto parsed = parse(text, result->isStructTy() ? result->getStructNumElements() : 1);
  if (!parsed || result->isVoidTy()) {
    return nullptr;
  }
  std::vector<Value*> inputs;
  for (const unsigned index : parsed->inputs) {
    if (index >= call.arg_size()) {
      return nullptr;
    }
    inputs.push_back(call.getArgOperand(index));
  }
  if (!parsed->name.starts_with("mov.")) {
    std::string name = "__kiln_ptx_" + parsed->name;
    std::ranges::replace(name, '.', '_');
    llvm::Function* same = call.getModule()->getFunction(name);
    if (same == nullptr || same->arg_size() != inputs.size()) {
      return nullptr;
    }
    for (const auto [input, parameter] : llvm::zip(inputs, same->args())) {
      if (bits_of(input->getType()) != bits_of(parameter.getType())) {
        return nullptr;
      }
      input = builder.CreateBitCast(input, parameter.getType());
    }
    inputs = {builder.CreateCall(same, inputs)};
  }
  Value* whole = pack(builder, inputs);
  return whole != nullptr ? unpack(builder, whole, result, parsed->outputs) : nullptr;
}

class instruction_supplier final : public clang::ASTConsumer {
public:
  instruction_supplier(clang::CodeGenerator& generator, const bool& has_asm)
      : generator_(generator), has_asm_(has_asm) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (!has_asm_ || context.getDiagnostics().hasErrorOccurred()) {
      return;
    }
    const auto* instructions = context.getTranslationUnitDecl()
                                   ->lookup(&context.Idents.get("kiln_ptx"))
                                   .find_first<clang::NamespaceDecl>();
    if (instructions == nullptr) {
      return;
    }
    for (const clang::DeclContextLookupResult& each : instructions->lookups()) {
      if (const auto* function = each.find_first<clang::FunctionDecl>()) {
        generator_.GetAddrOfGlobal(function, false);
      }
    }
  }

private:
  clang::CodeGenerator& generator_;
  const bool& has_asm_;
};

} // namespace

std::unique_ptr<clang::ASTConsumer> make_instruction_supplier(clang::CodeGenerator& generator,
                                                              const bool& has_asm) {
  return std::make_unique<instruction_supplier>(generator, has_asm);
}

void lower_inline_ptx(llvm::Module& module) {
  std::vector<llvm::CallInst*> statements;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& each : llvm::instructions(function)) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&each); call && call->isInlineAsm()) {
        statements.push_back(call);
      }
    }
  }
  for (llvm::CallInst* call : statements) {
    const llvm::StringRef text =
        llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString();
    llvm::IRBuilder<> builder(call);
    Value* same = nullptr;
    if (text.trim().empty() && call->getType()->isVoidTy()) {
      builder.CreateFence(llvm::AtomicOrdering::AcquireRelease, llvm::SyncScope::SingleThread);
    } else if (same = translate(builder, *call, text); same == nullptr) {
      continue;
    }
    if (!call->getType()->isVoidTy()) {
      call->replaceAllUsesWith(same);
    }
    call->eraseFromParent();
  }
}

} // namespace kiln::rtc
