// The device's copy of a translation unit: only what kernels and exported functions reach.
#include "outline/device_code.hpp"

#include "outline/normalize.hpp"

#include <kiln/abi/globals.hpp>

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace kiln::plugin {
namespace {

using llvm::GlobalValue;
using llvm::LLVMContext;

constexpr unsigned kept_metadata[] = {LLVMContext::MD_tbaa,   LLVMContext::MD_tbaa_struct,
                                      LLVMContext::MD_loop,   LLVMContext::MD_range,
                                      LLVMContext::MD_fpmath, LLVMContext::MD_noundef};

void collect_references(llvm::Value* value, device_code::summary& facts) {
  if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(value)) {
    facts.references.insert(object);
  } else if (auto* constant = llvm::dyn_cast<llvm::Constant>(value)) {
    for (llvm::Value* operand : constant->operands()) {
      collect_references(operand, facts);
    }
  }
}

/// At -O1 and above, glibc's headers give bodies to some C functions, such as putchar. The device
/// has its own versions of those that it supports.
bool is_c_library_inline(const llvm::Function& function) {
  return function.hasAvailableExternallyLinkage() && !function.getName().starts_with("_Z");
}

void note_features(const llvm::Instruction& instruction, format::used_features& features) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  llvm::Type* type = (store != nullptr ? store->getValueOperand() : &instruction)->getType();
  features.fp16 = features.fp16 || type->getScalarType()->isHalfTy();
  features.fp64 = features.fp64 || type->getScalarType()->isDoubleTy();
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    features.prefers_warps |= call->getCalledOperand()->getName() == "__kiln_device_prefer_warps";
  }
  if (instruction.isAtomic()) {
    type = type->isStructTy() ? type->getStructElementType(0) : type;
    features.atomic64 = features.atomic64 || type->getScalarSizeInBits() == 64;
  }
}

std::uint64_t constant_argument(const llvm::CallInst& call, unsigned index) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

} // namespace

bool is_device_global(const llvm::GlobalVariable& variable) {
  // An initialiser may give the variable a type without a name, but its first member keeps its own.
  const auto* whole = llvm::dyn_cast<llvm::StructType>(variable.getValueType());
  const auto* first = whole != nullptr && whole->getNumElements() != 0
                          ? llvm::dyn_cast<llvm::StructType>(whole->getElementType(0))
                          : nullptr;
  return first != nullptr && first->hasName() &&
         first->getName().starts_with("struct.kiln_abi::global_number");
}

device_code::device_code(llvm::Module& host, const external_functions& externals, bool is_from_o1)
    : externals_(externals), is_from_o1_(is_from_o1), module_("kiln", host.getContext()) {
  module_.setDataLayout(host.getDataLayout());
  module_.setTargetTriple(host.getTargetTriple());
}

llvm::Function& device_code::add_root(llvm::Function& original, const llvm::Twine& name) {
  auto& copy = *llvm::cast<llvm::Function>(declare(original, name));
  copy_body(copy, original);
  return copy;
}

llvm::GlobalObject* device_code::declare(llvm::GlobalObject& original, const llvm::Twine& name) {
  llvm::GlobalObject* copy = nullptr;
  if (auto* function = llvm::dyn_cast<llvm::Function>(&original)) {
    auto* declared = llvm::Function::Create(function->getFunctionType(),
                                            GlobalValue::ExternalLinkage, name, module_);
    declared->setAttributes(generic_attributes(module_.getContext(), function->getAttributes()));
    declared->setCallingConv(function->getCallingConv());
    copy = declared;
  } else if (original.getValueType()->isFunctionTy()) {
    copy = llvm::Function::Create(llvm::cast<llvm::FunctionType>(original.getValueType()),
                                  GlobalValue::ExternalLinkage, name, module_);
  } else {
    auto& variable = llvm::cast<llvm::GlobalVariable>(original);
    copy = new llvm::GlobalVariable(module_, variable.getValueType(), variable.isConstant(),
                                    GlobalValue::ExternalLinkage, nullptr, name, nullptr,
                                    variable.getThreadLocalMode());
    copy->setAlignment(variable.getAlign());
  }
  summaries_[copy].original = &original;
  return copy;
}

llvm::Value* device_code::materialize(llvm::Value* value) {
  if (auto* alias = llvm::dyn_cast<llvm::GlobalAlias>(value)) {
    llvm::GlobalObject* aliasee = alias->getAliaseeObject();
    llvm::WeakTrackingVH& copy = copies_[aliasee];
    if (copy == nullptr) {
      copy = declare(*aliasee, aliasee->getName());
    }
    return copy;
  }
  if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value);
      variable != nullptr && is_device_global(*variable)) {
    return constant_for(*variable, sizeof(abi::global_number));
  }
  auto* object = llvm::dyn_cast<llvm::GlobalObject>(value);
  return object != nullptr ? declare(*object, object->getName()) : nullptr;
}

void device_code::copy_body(llvm::Function& copy, llvm::Function& original) {
  copied_.insert(&original);
  llvm::SmallVector<const llvm::Value*> locals;
  const auto map_local = [&](const llvm::Value& from, llvm::Value* to) {
    copies_[&from] = to;
    locals.push_back(&from);
  };
  for (const llvm::Argument& argument : original.args()) {
    map_local(argument, copy.getArg(argument.getArgNo()));
  }
  for (const llvm::BasicBlock& block : original) {
    auto* new_block = llvm::BasicBlock::Create(module_.getContext(), "", &copy);
    map_local(block, new_block);
    for (const llvm::Instruction& instruction : block) {
      if (instruction.isDebugOrPseudoInst()) {
        continue;
      }
      llvm::Instruction* new_instruction = instruction.clone();
      new_instruction->insertInto(new_block, new_block->end());
      new_instruction->dropUnknownNonDebugMetadata(kept_metadata);
      new_instruction->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      if (!instruction.use_empty()) {
        map_local(instruction, new_instruction);
      }
    }
  }
  llvm::ValueMapper mapper(copies_, llvm::RF_NoModuleLevelChanges, nullptr, this);
  for (llvm::Instruction& instruction : llvm::instructions(copy)) {
    mapper.remapInstruction(instruction);
  }
  for (const llvm::Value* local : locals) {
    copies_.erase(local);
  }
  normalize(copy);
  if (is_from_o1_) {
    allow_unrolling(copy);
  }
  lines_.rescope(copy, original);
}

llvm::GlobalVariable* device_code::constant_for(llvm::GlobalVariable& id, std::uint32_t size) {
  llvm::GlobalVariable*& constant = constants_[&id];
  if (constant == nullptr) {
    constant = new llvm::GlobalVariable(
        module_, llvm::ArrayType::get(llvm::Type::getInt8Ty(module_.getContext()), size), true,
        GlobalValue::ExternalLinkage, nullptr, llvm::Twine(format::constant_prefix) + id.getName());
    constant->setAlignment(id.getAlign());
    summaries_[constant] = {.original = &id, .constant_size = size, .is_complete = true};
  }
  return constant;
}

void device_code::read_markers(llvm::Function& copy, summary& facts) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(copy))) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::StringRef callee = call != nullptr ? call->getCalledOperand()->getName() : "";
    if (callee == "__kiln_device_attribute") {
      facts.attribute_values.emplace_back(
          static_cast<abi::kernel_attribute>(constant_argument(*call, 0)),
          constant_argument(*call, 1));
      call->eraseFromParent();
    } else if (callee == "__kiln_device_specialization_constant") {
      auto* id = llvm::cast<llvm::GlobalVariable>(call->getArgOperand(0)->stripPointerCasts());
      llvm::GlobalVariable* constant = constant_for(
          *llvm::cast<llvm::GlobalVariable>(summaries_[id].original), constant_argument(*call, 1));
      call->replaceAllUsesWith(constant);
      call->eraseFromParent();
    }
  }
}

const device_code::summary& device_code::complete(llvm::GlobalObject& object) {
  summary& facts = summaries_[&object];
  if (std::exchange(facts.is_complete, true)) {
    return facts;
  }
  if (auto* function = llvm::dyn_cast<llvm::Function>(&object)) {
    auto* original = llvm::dyn_cast_or_null<llvm::Function>(facts.original);
    if (function->isDeclaration() && original != nullptr && !original->isDeclaration() &&
        !externals_.contains(original) && !is_c_library_inline(*original)) {
      copy_body(*function, *original);
      function->setLinkage(GlobalValue::InternalLinkage);
    }
    read_markers(*function, facts);
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      note_features(instruction, facts.features);
      for (llvm::Value* operand : instruction.operands()) {
        collect_references(operand, facts);
      }
    }
    return facts;
  }
  // A mutable variable stays a declaration, which the JIT refuses if the kernel really uses it.
  auto& variable = llvm::cast<llvm::GlobalVariable>(object);
  auto& original = llvm::cast<llvm::GlobalVariable>(*facts.original);
  if (original.isConstant() && original.hasInitializer() && !original.isThreadLocal()) {
    variable.setInitializer(llvm::MapValue(original.getInitializer(), copies_,
                                           llvm::RF_NoModuleLevelChanges, nullptr, this));
    variable.setLinkage(GlobalValue::PrivateLinkage);
    variable.setUnnamedAddr(original.getUnnamedAddr());
    if (original.hasPrivateLinkage()) {
      variable.setName(""); // Such as .str.12, whose number depends on the rest of the file.
    }
    collect_references(variable.getInitializer(), facts);
  }
  return facts;
}

} // namespace kiln::plugin
