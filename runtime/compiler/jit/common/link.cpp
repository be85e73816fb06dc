// Links a kernel with the program's SYCL_EXTERNAL functions and with codelets.
#include "jit/common/link.hpp"

#include "base/format/record.hpp"
#include "base/text.hpp"
#include "jit/common/stages.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Linker/Linker.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

namespace kiln::jit {
namespace {

llvm::Expected<std::unique_ptr<llvm::Module>> read_unit(compilation& work,
                                                        const program::linked_unit& unit) {
  auto module = llvm::parseBitcodeFile({unit.bitcode, "unit"}, work.context);
  if (!module) {
    return invalid_kernel("its stored code cannot be read: " + toString(module.takeError()));
  }
  const llvm::Triple triple((*module)->getTargetTriple());
  if (triple.getArch() != llvm::Triple(llvm::sys::getProcessTriple()).getArch()) {
    return invalid_kernel("it links code that was compiled for " + triple.str());
  }
  (*module)->setTargetTriple(llvm::sys::getProcessTriple());

  auto value = unit.constants.begin();
  for (llvm::GlobalVariable& global : (*module)->globals()) {
    if (global.getName().starts_with(format::constant_prefix) && value != unit.constants.end()) {
      global.setInitializer(llvm::ConstantDataArray::getString(work.context, *value++, false));
      global.setLinkage(llvm::GlobalValue::PrivateLinkage);
      global.setExternallyInitialized(true); // Until `reopen_closure`, only Kiln reads it.
    }
  }
  return module;
}

/// C++ signatures were compared by name; this catches a class that differs between the two sides.
bool passes_alike(const llvm::Function& declared, const llvm::Function& definition) {
  if (declared.getFunctionType() != definition.getFunctionType()) {
    return false;
  }
  const llvm::DataLayout& layout = declared.getParent()->getDataLayout();
  const auto copied_size = [&](const llvm::Argument& argument) -> std::uint64_t {
    llvm::Type* type = argument.getPointeeInMemoryValueType();
    return type != nullptr ? layout.getTypeAllocSize(type).getFixedValue() : 0;
  };
  return llvm::all_of(declared.args(), [&](const llvm::Argument& argument) {
    return copied_size(argument) == copied_size(*definition.getArg(argument.getArgNo()));
  });
}

llvm::Error bind_calls(llvm::Module& module, llvm::StringRef name, llvm::Function* definition) {
  llvm::Function* declared = module.getFunction(name);
  if (declared == nullptr || !declared->isDeclaration() || definition == nullptr) {
    return llvm::Error::success();
  }
  if (!passes_alike(*declared, *definition)) {
    return invalid_kernel("the declaration and the definition of '" + demangle(name) +
                          "' disagree on the layout of a parameter or of the result");
  }
  declared->replaceAllUsesWith(definition);
  declared->eraseFromParent();
  return llvm::Error::success();
}

llvm::Error bind_exports(compilation& work) {
  llvm::Module& module = *work.module;
  for (const program::function_alias& alias : work.job.aliases) {
    llvm::Function* definition =
        module.getFunction(concat(format::export_prefix, alias.definition));
    if (llvm::Error error = bind_calls(module, alias.declared, definition)) {
      return error;
    }
  }
  llvm::SmallVector<llvm::Function*> exports;
  for (llvm::Function& function : module) {
    if (function.getName().starts_with(format::export_prefix)) {
      exports.push_back(&function);
    }
  }
  for (llvm::Function* function : exports) {
    const std::string name = function->getName().drop_front(format::export_prefix.size()).str();
    if (llvm::Error error = bind_calls(module, name, function)) {
      return error;
    }
    function->setLinkage(llvm::GlobalValue::InternalLinkage);
    function->setName(name);
  }
  return llvm::Error::success();
}

/// Inlined locations need a scope to end in, even if only a codelet was compiled with -g.
llvm::DILocation* add_debug_scope(compilation& work, llvm::Function& kernel) {
  if (work.module->debug_compile_units().empty()) {
    return nullptr;
  }
  llvm::DICompileUnit* unit = *work.module->debug_compile_units_begin();
  llvm::DIBuilder builder(*work.module, false, unit);
  llvm::DISubprogram* scope =
      builder.createFunction(unit->getFile(), kernel.getName(), "", unit->getFile(), 0,
                             builder.createSubroutineType(builder.getOrCreateTypeArray({})), 0,
                             llvm::DINode::FlagArtificial, llvm::DISubprogram::SPFlagDefinition);
  builder.finalizeSubprogram(scope);
  kernel.setSubprogram(scope);
  return llvm::DILocation::get(work.context, 0, 0, scope);
}

llvm::Error add_kernel(compilation& work) {
  llvm::Function* entry = work.module->getFunction(format::entry_symbol);
  if (entry == nullptr || entry->arg_size() != 1) {
    return invalid_kernel("its stored code has no entry");
  }
  entry->setLinkage(llvm::GlobalValue::InternalLinkage);
  llvm::IRBuilder<> builder(work.context);
  builder.CreateCall(entry, start_kernel(work, builder));
  builder.CreateRetVoid();
  return llvm::Error::success();
}

} // namespace

llvm::Argument* start_kernel(compilation& work, llvm::IRBuilderBase& builder) {
  auto* kernel = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
      llvm::GlobalValue::ExternalLinkage, program::artifact::entry_name, *work.module);
  kernel->setDoesNotThrow();
  kernel->setConvergent();
  kernel->setMustProgress();
  builder.SetInsertPoint(llvm::BasicBlock::Create(work.context, "", kernel));
  builder.SetCurrentDebugLocation(add_debug_scope(work, *kernel));
  work.artifact.closure = program::closure_passing::by_address;
  work.artifact.closure_size = work.job.closure_size;
  return kernel->getArg(0);
}

llvm::Error link_units(compilation& work) {
  for (const program::linked_unit& unit : work.job.units) {
    auto module = read_unit(work, unit);
    if (!module) {
      return module.takeError();
    }
    if (work.module == nullptr) {
      work.module = std::move(*module);
      continue;
    }
    for (llvm::Function& function : **module) {
      if (function.getName().starts_with(format::export_prefix) &&
          work.module->getFunction(function.getName()) != nullptr) {
        function.deleteBody();
      }
    }
    if (llvm::Linker::linkModules(*work.module, std::move(*module))) {
      return invalid_kernel("its units cannot be linked");
    }
  }
  if (llvm::Error error = bind_exports(work)) {
    return error;
  }
  return add_kernel(work);
}

} // namespace kiln::jit
