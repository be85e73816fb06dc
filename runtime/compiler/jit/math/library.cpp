// Holds the device library, and links from it or from libdevice.
#include "jit/math/library.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>

asm(".pushsection .rodata\n"
    ".balign 4\n"
    "kiln_devicelib_begin: .incbin \"" KILN_DEVICELIB_PATH "\"\n"
    "kiln_devicelib_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char kiln_devicelib_begin[], kiln_devicelib_end[];

namespace kiln::jit::math {
namespace {

/// What the library was compiled for must not stop it from being inlined.
void make_internal(llvm::GlobalValue& value) {
  value.setLinkage(llvm::GlobalValue::InternalLinkage);
  if (auto* function = llvm::dyn_cast<llvm::Function>(&value)) {
    for (const char* attribute :
         {"target-cpu", "target-features", "tune-cpu", "min-legal-vector-width"}) {
      function->removeFnAttr(attribute);
    }
  }
}

} // namespace

llvm::MemoryBufferRef device_library() {
  return {llvm::StringRef(kiln_devicelib_begin, kiln_devicelib_end - kiln_devicelib_begin),
          "devicelib"};
}

llvm::Expected<bool> link_needed(llvm::Module& module, llvm::MemoryBufferRef library) {
  auto loaded = llvm::getLazyBitcodeModule(library, module.getContext());
  if (!loaded) {
    return loaded.takeError();
  }
  llvm::Module& source = **loaded;
  bool is_needed = false;
  for (const llvm::Function& wanted : module) {
    llvm::Function* offered = source.getFunction(wanted.getName());
    if (!wanted.isDeclaration() || !offered || offered->isDeclaration()) {
      continue;
    }
    if (offered->getFunctionType() == wanted.getFunctionType()) {
      is_needed = true;
    } else {
      offered->setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
  if (!is_needed) {
    return false;
  }

  source.setTargetTriple(module.getTargetTriple());
  source.setDataLayout(module.getDataLayout());
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(source.named_metadata())) {
    source.eraseNamedMetadata(&node);
  }
  const auto internalize = [](llvm::Module& linked, const llvm::StringSet<>& names) {
    for (const auto& name : names) {
      llvm::GlobalValue* value = linked.getNamedValue(name.getKey());
      if (value && !value->isDeclaration()) {
        make_internal(*value);
      }
    }
  };
  if (llvm::Linker::linkModules(module, std::move(*loaded), llvm::Linker::LinkOnlyNeeded,
                                internalize)) {
    return llvm::createStringError("cannot link " + library.getBufferIdentifier());
  }
  return true;
}

} // namespace kiln::jit::math
