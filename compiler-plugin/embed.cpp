// Puts a translation unit's units into the host module, in the layout of kiln/abi/image.hpp.
#include "embed.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace kiln::plugin {
namespace {

using llvm::Constant;
using llvm::GlobalValue;
using llvm::GlobalVariable;

/// Before any of the program's constructors, which may launch kernels, and after its destructors.
constexpr int registration_priority = 1;

GlobalVariable* add_global(llvm::Module& host, llvm::Type* type, Constant* value, bool is_constant,
                           const char* name) {
  auto* global =
      new GlobalVariable(host, type, is_constant, GlobalValue::PrivateLinkage, value, name);
  GlobalValue::SanitizerMetadata no_redzones;
  no_redzones.NoAddress = true;
  global->setSanitizerMetadata(no_redzones);
  return global;
}

GlobalVariable* add_constant(llvm::Module& host, Constant* value, const char* name) {
  return add_global(host, value->getType(), value, true, name);
}

llvm::Function* add_caller(llvm::Module& host, const char* callee, Constant* image) {
  llvm::IRBuilder<> builder(host.getContext());
  auto* caller =
      llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                             GlobalValue::InternalLinkage, llvm::Twine(callee) + ".call", host);
  builder.SetInsertPoint(llvm::BasicBlock::Create(host.getContext(), "", caller));
  builder.CreateCall(host.getOrInsertFunction(callee, builder.getVoidTy(), builder.getPtrTy()),
                     image);
  builder.CreateRetVoid();
  return caller;
}

/// Ahead of the image, so that no kernel can be launched before its variables have their numbers.
void register_globals(llvm::Function& constructor, llvm::ArrayRef<embedded_unit> units) {
  llvm::Module& host = *constructor.getParent();
  llvm::SetVector<GlobalVariable*> globals;
  for (const embedded_unit& unit : units) {
    for (Constant* id : unit.contents.specialization_ids) {
      if (auto* variable = llvm::cast<GlobalVariable>(id); is_device_global(*variable)) {
        globals.insert(variable);
      }
    }
  }
  llvm::IRBuilder<> builder(&constructor.front().front());
  for (GlobalVariable* variable : globals) {
    builder.CreateCall(
        host.getOrInsertFunction("__kiln_register_global", builder.getVoidTy(), builder.getPtrTy(),
                                 builder.getInt64Ty(), builder.getInt64Ty()),
        {variable,
         builder.getInt64(host.getDataLayout().getTypeAllocSize(variable->getValueType())),
         builder.getInt64(variable->getAlign().valueOrOne().value())});
  }
}

Constant* dso_handle(llvm::Module& host) {
  auto* handle = llvm::cast<GlobalValue>(
      host.getOrInsertGlobal("__dso_handle", llvm::Type::getInt8Ty(host.getContext())));
  handle->setVisibility(GlobalValue::HiddenVisibility);
  return handle;
}

} // namespace

std::vector<Constant*> embed_image(llvm::Module& host, llvm::ArrayRef<embedded_unit> units) {
  llvm::IRBuilder<> builder(host.getContext());
  llvm::PointerType* pointer = builder.getPtrTy();
  Constant* null = llvm::ConstantPointerNull::get(pointer);
  auto* unit_type = llvm::StructType::get(pointer, pointer, pointer, pointer, pointer);
  auto* table_type = llvm::ArrayType::get(unit_type, units.size());
  GlobalVariable* table = add_global(host, table_type, nullptr, false, "kiln.units");
  GlobalVariable* image = add_constant(
      host,
      llvm::ConstantStruct::getAnon({builder.getInt32(abi::image_version),
                                     builder.getInt32(units.size()), table, dso_handle(host)}),
      "kiln.image");

  std::vector<Constant*> entries;
  std::vector<Constant*> addresses;
  for (const embedded_unit& unit : units) {
    GlobalVariable* record = add_constant(
        host, llvm::ConstantDataArray::getString(host.getContext(), unit.contents.record, false),
        "kiln.record");
    record->setSection(format::record_section);
    record->setAlignment(llvm::Align(1));
    const std::vector<Constant*>& ids = unit.contents.specialization_ids;
    Constant* id_table =
        ids.empty()
            ? null
            : add_constant(host,
                           llvm::ConstantArray::get(llvm::ArrayType::get(pointer, ids.size()), ids),
                           "kiln.ids");
    addresses.push_back(llvm::ConstantExpr::getInBoundsGetElementPtr(
        unit_type, table, builder.getInt64(entries.size())));
    entries.push_back(llvm::ConstantStruct::get(
        unit_type, record, image, unit.name_tag != nullptr ? unit.name_tag : null, id_table, null));
  }
  table->setInitializer(llvm::ConstantArray::get(table_type, entries));

  llvm::Function* constructor = add_caller(host, "__kiln_register_image", image);
  register_globals(*constructor, units);
  llvm::appendToGlobalCtors(host, constructor, registration_priority);
  llvm::appendToGlobalDtors(host, add_caller(host, "__kiln_unregister_image", image),
                            registration_priority);
  return addresses;
}

void link_by_marker(llvm::Module& host, const llvm::Function& function) {
  const std::string marker = (llvm::Twine(format::marker_prefix) + function.getName()).str();
  if (function.isDeclaration()) {
    // An undefined symbol that no relocation uses pulls in an archive member, and is no error.
    host.appendModuleInlineAsm(".globl \"" + marker + "\"");
    return;
  }
  llvm::Type* byte = llvm::Type::getInt8Ty(host.getContext());
  llvm::appendToUsed(host, {new GlobalVariable(host, byte, true, GlobalValue::WeakODRLinkage,
                                               Constant::getNullValue(byte), marker)});
}

} // namespace kiln::plugin
