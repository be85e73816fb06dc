// Creates LLVM's target machine for the host, describes it, and runs its code generator.
#include "jit/targets/cpu/machine.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <map>
#include <mutex>

namespace kiln::jit::cpu {
namespace {

struct host_description {
  llvm::Triple triple{llvm::sys::getProcessTriple()};
  std::string processor = llvm::sys::getHostCPUName().str();
  llvm::SubtargetFeatures features;

  host_description() {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
      features.AddFeature(feature.first(), feature.second);
    }
  }
};

bool is_recent_zen(llvm::StringRef name) { return name.starts_with("znver") && name >= "znver3"; }

llvm::Expected<std::unique_ptr<llvm::TargetMachine>> create_machine(const std::string& requested) {
  static const auto* const host = new host_description;
  const std::string& triple = host->triple.str();
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (target == nullptr) {
    return llvm::createStringError(problem);
  }
  const std::unique_ptr<llvm::MCSubtargetInfo> known(target->createMCSubtargetInfo(triple, "", ""));
  if (!requested.empty() && !known->isCPUStringValid(requested)) {
    return llvm::createStringError("LLVM knows no processor called " + requested);
  }
  // LLVM 19 swaps the operands of a masked comparison of halves, and not its predicate. Without
  // those instructions, a half is computed in float.
  std::string features =
      (requested.empty() ? host->features.getString() + "," : "") + "-avx512fp16";
  const std::string& name = requested.empty() ? host->processor : requested;
  // Or LLVM takes apart the gathers that the vectoriser has chosen.
  features += is_recent_zen(name) ? ",+fast-gather" : "";
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, name, features, {}, llvm::Reloc::PIC_,
                                  llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
}

/// A machine serves one compilation at a time, and keeps tables that are slow to build.
llvm::Expected<std::shared_ptr<llvm::TargetMachine>> borrow_machine(const std::string& requested) {
  static std::mutex mutex;
  static auto* const idle = new std::multimap<std::string, llvm::TargetMachine*>;
  const auto give_back = [requested](llvm::TargetMachine* machine) {
    const std::lock_guard lock(mutex);
    idle->emplace(requested, machine);
  };
  {
    const std::lock_guard lock(mutex);
    if (const auto found = idle->extract(requested)) {
      return std::shared_ptr<llvm::TargetMachine>(found.mapped(), give_back);
    }
  }
  auto created = create_machine(requested);
  if (!created) {
    return created.takeError();
  }
  return std::shared_ptr<llvm::TargetMachine>(created->release(), give_back);
}

/// The one way to leave a pass out that sets none of LLVM's options.
struct scheduler_gate final : llvm::OptPassGate {
  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef) override {
    return pass != "Machine Instruction Scheduler";
  }
};

} // namespace

llvm::Error select_machine(compilation& work) {
  auto machine = borrow_machine(work.job.target.processor);
  if (!machine) {
    return machine.takeError();
  }
  work.machine = std::move(*machine);
  work.module->setTargetTriple(work.machine->getTargetTriple().str());
  work.module->setDataLayout(work.machine->createDataLayout());
  return llvm::Error::success();
}

vector_unit vector_unit_of(const compilation& work) {
  vector_unit unit;
  const llvm::MCSubtargetInfo& processor = *work.machine->getMCSubtargetInfo();
  if (processor.checkFeatures("+avx")) {
    unit.bytes = 32;
    unit.masked_element_bytes = 4;
  }
  if (processor.checkFeatures("+avx512bw,+avx512vl")) {
    unit.bytes = 64;
    unit.registers = 32;
    unit.masked_element_bytes = 1;
    unit.has_mask_registers = true;
    unit.has_fast_gather = !work.machine->getTargetCPU().starts_with("znver");
  }
  unit.has_fast_masked_gather = unit.has_fast_gather || is_recent_zen(work.machine->getTargetCPU());
  unit.has_permutation = processor.checkFeatures("+avx2");
  unit.converts_through_doubles = unit.has_permutation && !processor.checkFeatures("+avx512dq");
  unit.has_vector_maths = work.job.target.format == program::code_format::cpu;
  if (work.job.target.format == program::code_format::spirv) { // It cannot say these.
    unit.masked_element_bytes = UINT32_MAX;
    unit.has_fast_gather = unit.has_fast_masked_gather = unit.has_permutation = false;
  }
  return unit;
}

void set_target_attributes(const compilation& work, llvm::Function& function) {
  const std::string bits = std::to_string(vector_unit_of(work).bytes * 8);
  function.addFnAttr("target-cpu", work.machine->getTargetCPU());
  function.addFnAttr("target-features", work.machine->getTargetFeatureString());
  function.addFnAttr("prefer-vector-width", bits);
  function.addFnAttr("min-legal-vector-width", bits);
  function.addFnAttr(llvm::Attribute::NoUnwind);
}

llvm::Error emit_object(compilation& work, bool keeps_order) {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out(object);
  llvm::legacy::PassManager passes;
  if (work.machine->addPassesToEmitFile(passes, out, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    return llvm::createStringError("LLVM cannot write object files for this processor");
  }
  static auto* const without_scheduler = new scheduler_gate;
  if (keeps_order) {
    work.context.setOptPassGate(*without_scheduler);
  }
  passes.run(*work.module);
  work.artifact.code = object.str();
  return llvm::Error::success();
}

} // namespace kiln::jit::cpu
