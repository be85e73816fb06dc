// Runs the SPIR-V translator on the legalised module.
#include "base/paths.hpp"
#include "base/process.hpp"
#include "jit/targets/spirv/spirv.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit {
namespace {

/// SPIR-V wants each block after those that dominate it, and the entry's variables before all else.
void order_blocks(llvm::Function& kernel) {
  llvm::EliminateUnreachableBlocks(kernel);
  llvm::BasicBlock* previous = nullptr;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&kernel)) {
    if (previous != nullptr) {
      block->moveAfter(previous);
    }
    previous = block;
  }
  llvm::BasicBlock& entry = kernel.getEntryBlock();
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(entry)) {
    if (llvm::isa<llvm::AllocaInst>(instruction) && &instruction != &entry.front()) {
      instruction.moveBefore(&entry.front());
    }
  }
}

} // namespace

llvm::Error translate_to_spirv(compilation& work) {
  order_blocks(work.kernel());
  std::string bitcode;
  llvm::raw_string_ostream out(bitcode);
  llvm::WriteBitcodeToFile(*work.module, out);

  // Version 1.2 with no extension is what every OpenCL 2.2 or 3.0 driver with SPIR-V takes.
  process_result translated = run_process(
      {spirv_translator_path(), "--spirv-max-version=1.2", "--spirv-ext=-all", "-", "-o", "-"},
      bitcode);
  if (!translated.succeeded || translated.output.empty()) {
    return llvm::createStringError("the SPIR-V translator failed: " + translated.errors);
  }
  work.artifact.code = std::move(translated.output);
  return llvm::Error::success();
}

} // namespace kiln::jit
