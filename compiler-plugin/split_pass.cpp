// The pass that runs first in the host's pipeline and splits the device's code from the host's.
#include "annotations.hpp"
#include "device_units.hpp"
#include "embed.hpp"
#include "frontend/device_pass.hpp"
#include "host_logarithms.hpp"
#include "outline/normalize.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::plugin {
namespace {

using llvm::CallInst;
using llvm::Function;

struct marked_functions {
  llvm::DenseMap<Function*, llvm::StringRef> layouts;
  llvm::DenseMap<Function*, llvm::StringRef> identities;
  external_functions externals;
};

/// Reads Kiln's annotations and removes them, since they would keep their functions alive.
marked_functions take_annotations(llvm::Module& host) {
  marked_functions marked;
  llvm::GlobalVariable* table = host.getGlobalVariable("llvm.global.annotations");
  if (table == nullptr) {
    return marked;
  }
  std::vector<llvm::Constant*> others;
  for (llvm::Value* operand : table->getInitializer()->operands()) {
    auto* entry = llvm::cast<llvm::Constant>(operand);
    auto* function = llvm::dyn_cast<Function>(entry->getOperand(0));
    const auto* characters = llvm::dyn_cast<llvm::ConstantDataArray>(
        llvm::cast<llvm::GlobalVariable>(entry->getOperand(1))->getInitializer());
    llvm::StringRef text = characters != nullptr ? characters->getAsString().drop_back() : "";
    if (function == nullptr || !text.starts_with("kiln.")) {
      others.push_back(entry);
    } else if (text.consume_front(layout_annotation)) {
      marked.layouts[function] = text;
    } else if (text.consume_front(identity_annotation)) {
      marked.identities[function] = text;
    } else if (text.consume_front(external_annotation) && !function->hasLocalLinkage()) {
      std::string& signature = marked.externals[function].signature;
      signature = signature.empty() ? text.str() : signature;
    } else if (text.consume_front(types_annotation) && !function->hasLocalLinkage()) {
      marked.externals[function].layouts = text;
    }
  }
  if (!others.empty()) {
    auto* type = llvm::ArrayType::get(others.front()->getType(), others.size());
    auto* kept = new llvm::GlobalVariable(host, type, false, table->getLinkage(),
                                          llvm::ConstantArray::get(type, others));
    kept->setSection(table->getSection());
    kept->takeName(table);
  }
  table->eraseFromParent();
  return marked;
}

/// In the order of the code, which use lists do not keep.
llvm::SmallVector<CallInst*> calls_to(Function* callee) {
  llvm::SmallVector<CallInst*> calls;
  if (callee != nullptr) {
    for (llvm::User* user : callee->users()) {
      if (auto* call = llvm::dyn_cast<CallInst>(user)) {
        calls.push_back(call);
      }
    }
  }
  std::reverse(calls.begin(), calls.end());
  return calls;
}

void replace_call(CallInst* call, llvm::Value* value) {
  call->replaceAllUsesWith(value);
  call->eraseFromParent();
}

std::uint8_t small_argument(const CallInst& call, unsigned index) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

class splitter {
public:
  splitter(llvm::Module& host, llvm::OptimizationLevel level)
      : host_(host), marked_(take_annotations(host)),
        code_(host, marked_.externals, level == llvm::OptimizationLevel::O1) {}

  /// Returns whether there was anything to do. `device`, which may be null, has the module of the
  /// file's device pass, and then supplies the units.
  bool outline(splitter* device) {
    if (!write_units() || (device != nullptr && !device->write_units())) {
      return false;
    }
    if (device != nullptr) {
      adopt_device_units(host_, units_, device->units_);
    }
    for (const auto& [function, symbol] : (device != nullptr ? device : this)->marked_.externals) {
      link_by_marker(host_, *function);
    }
    if (!units_.empty()) {
      const std::vector<llvm::Constant*> addresses = embed_image(host_, units_);
      for (CallInst* launch : launches()) {
        replace_call(launch, addresses[unit_of_entry_[launch->getArgOperand(0)]]);
      }
    }
    return describe_functions() || !units_.empty();
  }

  /// A SYCL_EXTERNAL function may call one that only a codelet defines. Its host copy must link.
  void weaken_codelet_slots() {
    const auto is_device_code = [&](const llvm::User* user) {
      const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
      return instruction != nullptr && code_.has_copy_of(*instruction->getFunction());
    };
    for (const auto& [function, symbol] : marked_.externals) {
      function->removeDeadConstantUsers();
      if (function->isDeclaration() && llvm::all_of(function->users(), is_device_code)) {
        function->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
        function->setDSOLocal(false);
      }
    }
  }

private:
  llvm::SmallVector<CallInst*> launches() const {
    return calls_to(host_.getFunction("__kiln_describe_kernel"));
  }

  /// The kernels come first.
  bool write_units() {
    for (const CallInst* launch : launches()) {
      if (unit_of_entry_.try_emplace(launch->getArgOperand(0), units_.size()).second &&
          !add_kernel(*launch)) {
        return false;
      }
    }
    for (const auto& [function, symbol] : marked_.externals) {
      if (!function->isDeclaration()) {
        units_.push_back(
            {write_functions(code_, function, {.name = llvm::demangle(function->getName())})});
      }
    }
    return true;
  }

  bool add_kernel(const CallInst& launch) {
    auto* entry = llvm::dyn_cast<Function>(launch.getArgOperand(0));
    std::string_view layout = marked_.layouts.lookup(entry);
    format::record kernel;
    if (!format::read_record(layout, kernel).empty()) {
      host_.getContext().emitError(&launch, "Kiln's front end did not see this kernel; "
                                            "compile it with kiln++");
      return false;
    }
    kernel.kind = static_cast<abi::launch_kind>(small_argument(launch, 2));
    kernel.dimensions = std::max<std::uint8_t>(small_argument(launch, 3), 1);
    units_.push_back({write_kernel(code_, *entry, std::move(kernel)),
                      llvm::cast<llvm::Constant>(launch.getArgOperand(1)),
                      marked_.identities.lookup(entry)});
    return true;
  }

  bool describe_functions() {
    const auto calls = calls_to(host_.getFunction("__kiln_describe_function"));
    for (CallInst* call : calls) {
      auto* function = llvm::cast<Function>(call->getArgOperand(0));
      const std::string text =
          function->getName().str() + '\0' + marked_.externals.lookup(function).signature;
      replace_call(call, llvm::IRBuilder<>(call).CreateGlobalString(text));
    }
    return !calls.empty();
  }

  llvm::Module& host_;
  marked_functions marked_;
  device_code code_;
  std::vector<embedded_unit> units_;
  llvm::DenseMap<llvm::Value*, std::size_t> unit_of_entry_;
};

bool fold_for_host(llvm::Module& host) {
  llvm::SetVector<Function*> askers;
  for (CallInst* call : calls_to(host.getFunction("__kiln_on_device"))) {
    askers.insert(call->getFunction());
  }
  for (Function* asker : askers) {
    fold_on_device(*asker, false);
  }
  return !askers.empty();
}

/// What is left of these calls is in functions that both sides can reach.
void guard_device_calls(llvm::Module& host) {
  for (Function& function : llvm::make_early_inc_range(host)) {
    llvm::StringRef name = function.getName();
    if (!name.consume_front("__kiln_device_")) {
      continue;
    }
    for (CallInst* call : calls_to(&function)) {
      llvm::IRBuilder<> builder(call);
      builder.CreateCall(host.getOrInsertFunction("__kiln_called_on_host", builder.getVoidTy(),
                                                  builder.getPtrTy()),
                         builder.CreateGlobalString(name));
      llvm::Type* type = call->getType();
      if (!type->isVoidTy()) {
        call->replaceAllUsesWith(llvm::Constant::getNullValue(type));
      }
      call->eraseFromParent();
    }
  }
}

struct split_pass : llvm::PassInfoMixin<split_pass> {
  llvm::OptimizationLevel level;

  llvm::PreservedAnalyses run(llvm::Module& host, llvm::ModuleAnalysisManager& analyses) const {
    bool changed = false;
    {
      const std::unique_ptr<llvm::Module> device_module =
          needs_device_pass() ? run_device_pass(host.getContext()) : nullptr;
      const auto device =
          device_module != nullptr ? std::make_unique<splitter>(*device_module, level) : nullptr;
      splitter split(host, level);
      changed = split.outline(device.get());
      changed = fold_for_host(host) || changed;
      split.weaken_codelet_slots();
    }
    if (changed) {
      // Nothing refers to the entries now, so this deletes the host's copy of each kernel.
      analyses.invalidate(host, llvm::PreservedAnalyses::none());
      llvm::GlobalDCEPass().run(host, analyses);
    }
    guard_device_calls(host);
    return llvm::PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }
};

} // namespace
} // namespace kiln::plugin

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "kiln", "1", [](llvm::PassBuilder& builder) {
            builder.registerPipelineStartEPCallback(
                [](llvm::ModulePassManager& passes, llvm::OptimizationLevel level) {
                  passes.addPass(kiln::plugin::split_pass{.level = level});
                });
            builder.registerPeepholeEPCallback(
                [](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) {
                  passes.addPass(kiln::plugin::fold_logarithms());
                });
          }};
}
