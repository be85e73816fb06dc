// The pipeline from a simplified kernel to PTX.
#include "jit/bulk_memory.hpp"
#include "jit/math/table.hpp"
#include "jit/passes.hpp"
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/ptx/ptx.hpp"
#include "jit/targets/targets.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

namespace kiln::jit {
namespace {

constexpr unsigned generic_space = 0;

/// For NVIDIA's tools. With any more debug information than this, the driver would not optimise.
void keep_only_lines(llvm::Module& module) {
  llvm::DebugInfoFinder found;
  found.processModule(module);
  if (found.compile_unit_count() == 0) {
    return;
  }
  module.getOrInsertNamedMetadata("llvm.dbg.cu")->clearOperands();
  llvm::DICompileUnit* unit = llvm::DIBuilder(module).createCompileUnit(
      llvm::dwarf::DW_LANG_C_plus_plus_14, (*found.compile_units().begin())->getFile(), "kiln",
      true, "", 0, "", llvm::DICompileUnit::DebugDirectivesOnly);
  for (llvm::DISubprogram* function : found.subprograms()) {
    function->replaceUnit(unit);
  }
}

llvm::Error select_target(compilation& work) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  // With the first, NVIDIA's OpenCL builds the kernel and then refuses its pointer arguments.
  const char* triple = work.job.target.is_cuda ? "nvptx64-nvidia-cuda" : "nvptx64-nvidia-nvcl";
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (target == nullptr) {
    return llvm::createStringError(problem);
  }
  work.machine.reset(target->createTargetMachine(
      triple, "sm_" + std::to_string(ptx_architecture(work.job.target)), "+ptx78", {}, std::nullopt,
      std::nullopt, llvm::CodeGenOptLevel::Aggressive));
  work.module->setTargetTriple(triple);
  work.module->setDataLayout(work.machine->createDataLayout());
  if (work.job.target.is_cuda) {
    keep_only_lines(*work.module);
  } else {
    llvm::StripDebugInfo(*work.module); // The failure sites have their stacks already.
  }
  return llvm::Error::success();
}

llvm::Error specify_address_spaces(compilation& work) {
  return infer_address_spaces(work, generic_space);
}

llvm::Error optimize(compilation& work) { return run_passes(work, "default<O3>"); }

/// From 128 bytes up, LLVM's back end copies and fills one byte at a time.
llvm::Error widen_bulk_operations(compilation& work) {
  constexpr std::uint64_t least_bytewise = 128;
  for (llvm::MemIntrinsic* call : fixed_bulk_operations(work.kernel())) {
    if (byte_count(*call) >= least_bytewise && !llvm::isa<llvm::MemMoveInst>(call)) {
      expand_in_pieces(*call, widest_piece(*call), true);
    }
  }
  return llvm::Error::success();
}

llvm::Error emit(compilation& work) {
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream out(text);
  llvm::legacy::PassManager passes;
  if (work.machine->addPassesToEmitFile(passes, out, nullptr,
                                        llvm::CodeGenFileType::AssemblyFile)) {
    return llvm::createStringError("this LLVM cannot emit PTX");
  }
  passes.run(*work.module);
  work.artifact.code = text.str();
  return llvm::Error::success();
}

constexpr stage stages[] = {{"ptx-target", select_target},
                            {"ptx-lower", lower_to_nvvm},
                            {"ptx-math", lower_math_to_ptx},
                            {"ptx-address-spaces", specify_address_spaces},
                            {"ptx-unroll", unroll_small_loops},
                            {"ptx-optimize", optimize},
                            {"ptx-quotients", approximate_quotients},
                            {"ptx-bulk", widen_bulk_operations},
                            {"ptx-loops", make_reducible},
                            {"ptx-early-loads", load_early},
                            {"ptx-byte-loads", split_byte_loads},
                            {"ptx-atomics", lower_ptx_atomics},
                            {"ptx-signs", lower_ptx_signs},
                            {"ptx-selects", keep_selects},
                            {"ptx-booleans", legalize_booleans},
                            {"ptx-latches", turn_latches},
                            {"ptx-emit", emit},
                            {"ptx-early-start", await_previous_kernel}};

} // namespace

unsigned ptx_architecture(const program::target& device) {
  // The driver compiles PTX for an older architecture on any newer one.
  constexpr unsigned known[] = {90, 89, 87, 86, 80, 75, 72, 70, 62, 61, 60, 53, 52, 50};
  unsigned capability = 0;
  llvm::StringRef(device.processor).drop_until(llvm::isDigit).consumeInteger(10, capability);
  const auto* found = llvm::find_if(known, [&](unsigned each) { return each <= capability; });
  return found != std::end(known) ? *found : *std::rbegin(known);
}

constinit const target_hooks ptx_hooks{
    .stages = stages,
    .file_extension = ".ptx",
    .takes_closure_by_value = true,
    .has_fused_multiply_add = [](const program::target&) { return true; },
    // libdevice has C's functions and rsqrt. Its powi is too inaccurate for pown.
    .prefers_library =
        [](const program::target&, const math::function& function) {
          return function.origin == math::origin::sycl && function.name != "rsqrt";
        },
    .adopt_assembly = adopt_inline_ptx};

} // namespace kiln::jit
