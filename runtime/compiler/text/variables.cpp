// Gives the global variables of a text's IR their meaning on a device.
#include "text/variables.hpp"

#include "base/text.hpp"
#include "outline/capture_check.hpp"
#include "text/parameters.hpp"

#include <kiln/abi/text_intrinsics.hpp>

#include <clang/AST/ASTContext.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace kiln::rtc {
namespace {

using llvm::GlobalVariable;

/// A variable whose initialiser holds the address of `object`, if there is one.
GlobalVariable* holder_of(llvm::Constant& object) {
  for (llvm::User* user : object.users()) {
    auto* found = llvm::dyn_cast<GlobalVariable>(user);
    if (found == nullptr && llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(user)) {
      found = holder_of(*llvm::cast<llvm::Constant>(user));
    }
    if (found != nullptr) {
      return found;
    }
  }
  return nullptr;
}

/// Clang makes a constant table of `float* both[] = {a, b}`, where neither address is a constant.
void dissolve_holders(GlobalVariable& variable) {
  while (GlobalVariable* holder = holder_of(variable)) {
    llvm::Constant* value = holder->getInitializer();
    holder->setInitializer(nullptr);
    holder->setLinkage(GlobalVariable::ExternalLinkage);
    if (holder->isConstant()) {
      replace_in_each_function(*holder, [&](llvm::IRBuilder<>& builder) {
        llvm::AllocaInst* copy = builder.CreateAlloca(value->getType());
        copy->setAlignment(std::max(copy->getAlign(), holder->getAlign().valueOrOne()));
        builder.CreateStore(value, copy);
        return copy;
      });
    }
  }
}

/// Two texts of one launch differ in what they offer, but an edit to a function's body keeps this.
std::string outward_names(const llvm::Module& module) {
  std::string names;
  for (const llvm::Function& function : module) {
    names += function.isStrongDefinitionForLinker() ? function.getName() : "";
  }
  return names;
}

llvm::Constant* initializer_for(const program::source_constant& given, llvm::LLVMContext& context) {
  const unsigned bits = given.element_size * 8;
  llvm::Type* element = llvm::Type::getInt8Ty(context);
  if (given.scalar == abi::scalar_kind::floating && (bits == 32 || bits == 64)) {
    element = bits == 32 ? llvm::Type::getFloatTy(context) : llvm::Type::getDoubleTy(context);
  } else if (given.scalar != abi::scalar_kind::none && bits <= 64) {
    element = llvm::Type::getIntNTy(context, bits);
  }
  return llvm::ConstantDataArray::getRaw(
      given.bytes, given.bytes.size() * 8 / element->getPrimitiveSizeInBits(), element);
}

/// Completes "the data of 'name' ...", or is empty if the data fits.
std::string misfit(const clang::VarDecl& variable, const program::source_constant& given) {
  const clang::ASTContext& context = variable.getASTContext();
  const clang::QualType element = context.getBaseElementType(variable.getType());
  const std::string type = concat("'", variable.getType().getAsString(), "'");
  if (element->isIncompleteType()) {
    return concat("cannot fill the incomplete type ", type);
  }
  const std::uint64_t size = context.getTypeSizeInChars(element).getQuantity();
  const abi::scalar_kind scalar = scalar_kind_of(element);
  // Numbers may fill structures, as floats do an array of float4.
  if (scalar != abi::scalar_kind::none && given.scalar != abi::scalar_kind::none
          ? scalar != given.scalar || size != given.element_size
          : scalar == given.scalar && size != given.element_size) {
    return concat("has elements of another type than ", type, " has");
  }
  if (variable.getType()->isIncompleteType()) {
    return size != 0 && given.bytes.size() % size == 0
               ? ""
               : concat("has ", given.bytes.size(), " bytes, which is no whole ", type);
  }
  const std::uint64_t room = context.getTypeSizeInChars(variable.getType()).getQuantity();
  // As in CUDA, an array that the text defines is filled up with zeros.
  return given.bytes.size() == room || (given.bytes.size() < room && !variable.hasExternalStorage())
             ? ""
             : concat("has ", given.bytes.size(), " bytes, and ", type, " has ", room);
}

void define(GlobalVariable& declared, program::source_constant given, llvm::Align alignment) {
  llvm::Module& module = *declared.getParent();
  if (declared.getValueType()->isSized()) {
    const std::uint64_t room = module.getDataLayout().getTypeAllocSize(declared.getValueType());
    given.bytes.resize(std::max<std::uint64_t>(given.bytes.size(), room));
  }
  llvm::Constant* data = initializer_for(given, module.getContext());
  auto* defined =
      new GlobalVariable(module, data->getType(), true, GlobalVariable::InternalLinkage, data);
  defined->takeName(&declared);
  defined->setAlignment(std::max(alignment, declared.getAlign().valueOrOne()));
  declared.replaceAllUsesWith(defined);
  declared.eraseFromParent();
}

} // namespace

void replace_in_each_function(GlobalVariable& variable,
                              llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&)> make) {
  dissolve_holders(variable);
  llvm::convertUsersOfConstantsToInstructions(&variable);
  llvm::DenseMap<llvm::Function*, llvm::Value*> values;
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    llvm::Function* function = llvm::cast<llvm::Instruction>(use.getUser())->getFunction();
    llvm::Value*& value = values[function];
    if (value == nullptr) {
      llvm::IRBuilder<> builder(&function->getEntryBlock().front());
      value = make(builder);
    }
    use.set(value);
  }
  variable.eraseFromParent();
}

llvm::Value* ask_device(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                        llvm::ArrayRef<llvm::Value*> arguments) {
  const auto types = llvm::map_to_vector(arguments, std::mem_fn(&llvm::Value::getType));
  llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, llvm::FunctionType::get(result, types, false));
  auto* function = llvm::cast<llvm::Function>(callee.getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return builder.CreateCall(callee, arguments);
}

void lower_local_variables(clang::ASTContext& context, llvm::Module& module) {
  std::vector<GlobalVariable*> variables;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getSection() == local_section) {
      variables.push_back(&variable);
    }
  }
  const std::string text = variables.empty() ? "" : outward_names(module);
  const llvm::DataLayout& layout = module.getDataLayout();
  for (GlobalVariable* variable : variables) {
    // One that is only declared is CUDA's dynamic shared memory.
    if (variable->isDeclaration() && layout.getTypeAllocSize(variable->getValueType()) != 0) {
      plugin::report_error(
          context, {},
          concat("the local variable '", llvm::demangle(variable->getName()),
                 "' is declared but not defined. Only an array with no size may be extern; pass a "
                 "pointer to share a variable between codelets"));
    }
    const std::uint64_t bytes =
        variable->isDeclaration()
            ? 0
            : std::max<std::uint64_t>(layout.getTypeAllocSize(variable->getValueType()), 1);
    const bool is_private = !variable->isWeakForLinker();
    const std::uint64_t hash =
        format::hash_values(variable->getName().str(), bytes, is_private ? text : "")[0];
    const std::uint64_t identity =
        (hash & ~abi::private_variable) | (is_private ? abi::private_variable : 0);
    const std::uint64_t alignment = variable->getAlign().valueOrOne().value();
    replace_in_each_function(*variable, [&](llvm::IRBuilder<>& builder) {
      return ask_device(
          builder, "__kiln_device_local_variable", builder.getPtrTy(),
          {builder.getInt64(identity), builder.getInt64(bytes), builder.getInt64(alignment)});
    });
  }
}

void define_constants(clang::ASTContext& context, clang::CodeGenerator& generator,
                      const declarations& found, const program::source_job& job) {
  const auto in_module = [&](const clang::VarDecl* variable) {
    return generator.GetModule()->getNamedGlobal(generator.GetMangledName(variable));
  };
  for (const clang::VarDecl* variable : found.constants) {
    // A `__constant__` would be all zeros, for ever.
    if (GlobalVariable* global = in_module(variable);
        global != nullptr && !variable->hasExternalStorage()) {
      global->setInitializer(nullptr);
      global->setLinkage(GlobalVariable::ExternalLinkage);
    }
  }
  for (const program::source_constant& given : job.constants) {
    const auto match = llvm::find_if(found.constants, [&](const clang::VarDecl* variable) {
      return source_name(*variable) == given.name &&
             !(variable->hasExternalStorage() && variable->getAnyInitializer() != nullptr);
    });
    if (match == found.constants.end()) {
      plugin::report_error(context, {},
                           concat("there is data for the constant '", given.name,
                                  "', but the text has no 'extern const T ", given.name,
                                  "[]' without an initialiser"));
    } else if (const std::string why = misfit(**match, given); !why.empty()) {
      plugin::report_error(context, (*match)->getLocation(),
                           concat("the data of '", given.name, "' ", why));
    } else if (GlobalVariable* global = in_module(*match)) {
      define(*global, given, context.getDeclAlign(*match).getAsAlign());
    }
  }
}

} // namespace kiln::rtc
