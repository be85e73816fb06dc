// Runs LLVM's own passes on a compilation.
#include "jit/passes.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>

namespace kiln::jit {
namespace {

struct pass_context {
  explicit pass_context(compilation& work)
      : library(llvm::Triple(work.module->getTargetTriple())), builder(work.machine.get()) {
    library.disableAllFunctions();
    functions.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(call_graph);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, call_graph, modules);
  }

  llvm::TargetLibraryInfoImpl library;
  llvm::PassBuilder builder;
  // In the order that lets them be destroyed.
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
};

} // namespace

llvm::Error run_passes(compilation& work, llvm::StringRef pipeline) {
  pass_context context(work);
  llvm::ModulePassManager passes;
  if (llvm::Error error = context.builder.parsePassPipeline(passes, pipeline)) {
    return error;
  }
  passes.run(*work.module, context.modules);
  return llvm::Error::success();
}

llvm::Error run_kernel_passes(compilation& work, llvm::StringRef pipeline) {
  pass_context context(work);
  llvm::FunctionPassManager passes;
  if (llvm::Error error = context.builder.parsePassPipeline(passes, pipeline)) {
    return error;
  }
  passes.run(work.kernel(), context.functions);
  return llvm::Error::success();
}

void with_aliases(compilation& work, llvm::function_ref<void(llvm::AAResults&)> use) {
  pass_context context(work);
  use(context.functions.getResult<llvm::AAManager>(work.kernel()));
}

void promote_variables(llvm::Function& function) {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::AssumptionAnalysis(); });
  analyses.registerPass([] { return llvm::TargetIRAnalysis(); });
  llvm::SROAPass(llvm::SROAOptions::ModifyCFG).run(function, analyses);
}

llvm::Error infer_address_spaces(compilation& work, unsigned generic_space) {
  pass_context context(work);
  llvm::InferAddressSpacesPass(generic_space).run(work.kernel(), context.functions);
  return llvm::Error::success();
}

llvm::Error scalarize(compilation& work) {
  pass_context context(work);
  llvm::ScalarizerPass pass;
  pass.setScalarizeLoadStore(true);
  pass.run(work.kernel(), context.functions);
  return llvm::Error::success();
}

} // namespace kiln::jit
