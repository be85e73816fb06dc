// Refuses code that is short as text or as IR, but would exhaust the JIT.
#include "text/code_limits.hpp"

#include "base/format/record.hpp"
#include "base/text.hpp"
#include "text/budget.hpp"
#include "text/limits.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace kiln::rtc {
namespace {

/// Code generation takes the square of these, or worse, for each operation.
constexpr std::uint64_t max_integer_bits = 1024;
constexpr std::uint64_t max_vector_elements = 1024;
/// Constants are copied into each kernel and each cache entry, zeros included.
constexpr std::uint64_t max_constant_bytes = std::uint64_t{64} << 20;
constexpr std::uint64_t max_variable_bytes = std::uint64_t{64} << 20;
/// A name can double with each few bytes that the linker knows it by, and messages spell it out.
constexpr std::uint64_t max_name_length = std::uint64_t{1} << 20;
/// Functions that each call the last twice double the JIT's work with each line. Code that is long
/// as it is written has earned its size. The base is a few seconds of the JIT's time at worst.
constexpr std::uint64_t base_operations = 400'000;
constexpr std::uint64_t operations_per_written_instruction = 100;
/// What the device supplies, such as sin, becomes about this many.
constexpr std::uint64_t operations_per_call = 50;
/// A loop takes the JIT as long as about this many.
constexpr std::uint64_t operations_per_loop = 150;

/// Clang turns these functions of the maths library into intrinsics, though no processor has them.
bool is_transcendental(const llvm::Function& function) {
  namespace id = llvm::Intrinsic;
  return llvm::is_contained({id::sin, id::cos, id::tan, id::asin, id::acos, id::atan, id::sinh,
                             id::cosh, id::tanh, id::exp, id::exp2, id::exp10, id::log, id::log2,
                             id::log10, id::pow},
                            function.getIntrinsicID());
}

/// Counts what is likely to be left of functions once all is inlined.
class operation_counter {
public:
  std::uint64_t count(const llvm::Function& function) {
    // A function that is met again while it is being counted is recursive, which becomes a loop.
    if (const auto [known, is_new] = counts_.try_emplace(&function, 0); !is_new) {
      return known->second;
    }
    llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> loops;
    llvm::FindFunctionBackedges(function, loops);
    std::uint64_t total = operations_per_loop * loops.size();
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      total = llvm::SaturatingAdd(total, count(instruction));
    }
    return counts_[&function] = total;
  }

private:
  std::uint64_t count(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee == nullptr || (callee->isIntrinsic() && !is_transcendental(*callee))) {
      const bool vanishes =
          instruction.isLifetimeStartOrEnd() ||
          llvm::isa<llvm::AllocaInst, llvm::GetElementPtrInst, llvm::ReturnInst>(instruction);
      return vanishes ? 0 : 1;
    }
    const llvm::Function* exported =
        callee->getParent()->getFunction(concat(format::export_prefix, callee->getName()));
    callee = exported != nullptr ? exported : callee;
    if (!callee->isDeclaration()) {
      return count(*callee);
    }
    return callee->getName().starts_with("__kiln_device_") ? 1 : operations_per_call;
  }

  llvm::DenseMap<const llvm::Function*, std::uint64_t> counts_;
};

void check_growth(const llvm::Module& module, const std::vector<std::string>& kernels) {
  std::uint64_t earned = base_operations;
  for (const llvm::Function& function : module) {
    earned += operations_per_written_instruction * function.getInstructionCount();
  }
  const auto allowed = static_cast<std::uint64_t>(budget::factor() * static_cast<double>(earned));
  operation_counter operations;
  for (const llvm::Function& function : module) {
    if (llvm::StringRef name = function.getName();
        (name.consume_front(format::export_prefix) || llvm::is_contained(kernels, name)) &&
        operations.count(function) > allowed) {
      budget::refuse(concat("with every call inlined '", demangle(name), "' has ",
                            operations.count(function), " operations, which exceeds the limit of ",
                            allowed, budget::remedy));
    }
  }
}

void check(const llvm::Type& type) {
  if (type.getScalarType()->isIntegerTy()) {
    limit(type.getScalarSizeInBits(), max_integer_bits, "bits in an integer");
  }
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type)) {
    limit(vector->getNumElements(), max_vector_elements, "elements in a vector");
  }
}

} // namespace

void enforce_code_limits(const llvm::Module& module, const std::vector<std::string>& kernels) {
  const llvm::DataLayout& layout = module.getDataLayout();
  std::uint64_t constant_bytes = 0;
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (variable.hasInitializer()) {
      constant_bytes += layout.getTypeAllocSize(variable.getValueType()) +
                        variable.getAlign().valueOrOne().value();
      limit(constant_bytes, max_constant_bytes, "bytes of constants");
    }
  }
  for (const llvm::GlobalObject& object : module.global_objects()) {
    limit(demangle(object.getName()).size(), max_name_length, "characters in a name");
  }
  for (const llvm::Function& function : module) {
    std::uint64_t variable_bytes = 0;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      check(*instruction.getType());
      for (const llvm::Value* operand : instruction.operands()) {
        check(*operand->getType());
      }
      if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
        variable_bytes += variable->getAllocationSize(layout).value_or(llvm::TypeSize::getZero());
        limit(variable_bytes, max_variable_bytes, "bytes of variables in a function");
      }
    }
  }
  check_growth(module, kernels);
}

} // namespace kiln::rtc
