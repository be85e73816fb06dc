// What CUDA text needs besides its prelude.
#include "text/cuda.hpp"

#include "text/variables.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace kiln::rtc {
namespace {

/// NVRTC's options without their dashes, by how they start, and what they are to Clang. An empty
/// one changes nothing that a kernel can see.
constexpr std::pair<const char*, const char*> nvrtc_options[] = {
    {"use_fast_math", "-ffast-math"},
    {"fmad=false", "-ffp-contract=off"},
    {"fmad=true", ""},
    {"lineinfo", "-gline-tables-only"},
    {"generate-line-info", "-gline-tables-only"},
    {"device-debug", "-g"},
    {"disable-warnings", "-w"},
    {"std=c++03", ""},
    {"std=c++11", ""},
    {"std=c++14", ""},
    {"std=c++17", ""},
    {"arch=", ""},
    {"gpu-architecture=", ""},
    {"default-device", ""},
    {"device-as-default-execution-space", ""},
    {"extra-device-vectorization", ""},
    {"maxrregcount=", ""},
    {"restrict", ""},
    {"ftz=false", ""},
    {"prec-div=", ""},
    {"prec-sqrt=", ""}};

constexpr std::pair<const char*, const char*> built_in_variables[] = {
    {"threadIdx", "__kiln_device_local_id"},
    {"blockIdx", "__kiln_device_group_id"},
    {"blockDim", "__kiln_device_local_size"},
    {"gridDim", "__kiln_device_group_count"}};

/// Whether every use of the address is a read that can be seen here.
bool is_only_read(const llvm::Value& address) {
  return llvm::all_of(address.uses(), [](const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(user);
    return llvm::isa<llvm::LoadInst>(user) || (copy && &use == &copy->getRawSourceUse()) ||
           (llvm::isa<llvm::GEPOperator>(user) && is_only_read(*user));
  });
}

bool is_plainly_written(const llvm::Value& address) {
  return llvm::any_of(address.users(), [&](const llvm::User* user) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    const auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(user);
    return (store && store->getPointerOperand() == &address) ||
           (fill && fill->getRawDest() == &address) ||
           (llvm::isa<llvm::GEPOperator>(user) && is_plainly_written(*user));
  });
}

/// A GPU shifts every bit out where LLVM gives poison, and CUDA code counts on that.
void define_long_shift(llvm::BinaryOperator& shift) {
  llvm::Value* count = shift.getOperand(1);
  llvm::Value* last =
      llvm::ConstantInt::get(shift.getType(), shift.getType()->getScalarSizeInBits() - 1);
  llvm::IRBuilder<> builder(&shift);
  llvm::Value* fits = builder.CreateICmpULE(count, last);
  if (fits == builder.getTrue()) {
    return;
  }
  if (shift.getOpcode() == llvm::Instruction::AShr) {
    shift.setOperand(1, builder.CreateSelect(fits, count, last));
    return;
  }
  shift.dropPoisonGeneratingFlags();
  shift.replaceAllUsesWith(builder.CreateSelect(fits, builder.Insert(shift.clone()),
                                                llvm::Constant::getNullValue(shift.getType())));
  shift.eraseFromParent();
}

/// NVIDIA gives some value where others may trap, so idle threads of CUDA code divide by anything.
/// The new divisor does not depend on the dividend, so one that is uniform stays so.
void define_division(llvm::BinaryOperator& division) {
  llvm::Value* divisor = division.getOperand(1);
  if (llvm::isa<llvm::Constant>(divisor)) {
    return;
  }
  llvm::Type* type = division.getType();
  llvm::IRBuilder<> builder(&division);
  const auto opcode = division.getOpcode();
  llvm::Value* is_nvidia = ask_device(builder, "__kiln_device_is_nvidia", builder.getInt1Ty(), {});
  const auto traps_at = [&](llvm::Constant* value) {
    return builder.CreateSelect(is_nvidia,
                                llvm::ConstantInt::getFalse(llvm::CmpInst::makeCmpResultType(type)),
                                builder.CreateICmpEQ(divisor, value));
  };
  llvm::Value* may_trap = traps_at(llvm::Constant::getNullValue(type));
  if (opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem) {
    llvm::Value* negates = traps_at(llvm::Constant::getAllOnesValue(type));
    llvm::Value* dividend = division.getOperand(0);
    division.setOperand(0, builder.CreateSelect(negates, builder.CreateNeg(dividend), dividend));
    may_trap = builder.CreateOr(may_trap, negates);
  }
  division.setOperand(1, builder.CreateSelect(may_trap, llvm::ConstantInt::get(type, 1), divisor));
}

} // namespace

std::vector<std::string> cuda_flags(const std::vector<std::string>& flags) {
  // NVRTC accepts what the warnings are about, and CUDA code often reads one type as another.
  std::vector<std::string> result{"-fno-strict-aliasing", "-Wno-c++11-narrowing", "-Wno-register",
                                  "-Wno-deprecated-volatile"};
  for (const std::string& flag : flags) {
    const auto* known = llvm::find_if(nvrtc_options, [&](const auto& option) {
      return flag.starts_with('-') && llvm::StringRef(flag).ltrim('-').starts_with(option.first);
    });
    const std::string same = known != std::end(nvrtc_options) ? known->second : flag;
    if (same == "-ffast-math") {
      // CUDA's keeps infinities, NaNs and the order of operations.
      result.insert(result.end(), {"-freciprocal-math", "-fapprox-func", "-ffp-contract=fast"});
    } else if (same == "-w") {
      result.emplace_back("-Wno-everything"); // Which spares the error below.
    } else if (!same.empty()) {
      result.push_back(same);
    }
  }
  // Clang folds a constant's long shift before `define_long_shift` can see it.
  result.insert(result.end(), {"-Werror=shift-count-overflow", "-isystem",
                               std::string(portable_prefix) + "/include/kiln/cuda/toolkit"});
  return result;
}

void lower_cuda_variables(llvm::Module& module) {
  for (const auto& [name, question] : built_in_variables) {
    llvm::GlobalVariable* variable = module.getNamedGlobal(name);
    if (variable == nullptr || !variable->isDeclaration()) {
      continue;
    }
    replace_in_each_function(*variable, [&](llvm::IRBuilder<>& builder) {
      llvm::Type* member = builder.getInt32Ty();
      llvm::Value* copy = builder.CreateAlloca(llvm::ArrayType::get(member, 3));
      for (const unsigned axis : {0, 1, 2}) {
        llvm::Value* answer =
            ask_device(builder, question, builder.getInt64Ty(), builder.getInt32(axis));
        builder.CreateStore(builder.CreateTrunc(answer, member),
                            builder.CreateConstInBoundsGEP1_32(member, copy, axis));
      }
      return copy;
    });
  }
  // A constructor that runs at the start would be a write.
  for (llvm::GlobalVariable& variable : module.globals()) {
    const bool is_constant = variable.getSection() == constant_section
                                 ? !is_plainly_written(variable)
                                 : variable.hasInitializer() && is_only_read(variable) &&
                                       !variable.getInitializer()->isNullValue();
    variable.setConstant(variable.isConstant() || is_constant);
  }
}

void lower_cuda_arithmetic(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& each : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (each.isShift()) {
        define_long_shift(llvm::cast<llvm::BinaryOperator>(each));
      } else if (each.isIntDivRem()) {
        define_division(llvm::cast<llvm::BinaryOperator>(each));
      } else if (llvm::isa<llvm::FPMathOperator>(each) &&
                 each.getType()->getScalarType()->isDoubleTy()) {
        each.setHasAllowReciprocal(false);
        each.setHasApproxFunc(false);
      }
    }
  }
}

bool uses_warps(const llvm::Function& function) {
  llvm::SetVector<const llvm::Function*> reached;
  reached.insert(&function);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (reached[next]->getName().starts_with("__kiln_device_sub_group_")) {
      return true;
    }
    for (const llvm::Instruction& instruction : llvm::instructions(reached[next])) {
      for (const llvm::Value* operand : instruction.operands()) {
        if (const auto* callee = llvm::dyn_cast<llvm::Function>(operand)) {
          reached.insert(callee);
        }
      }
      // A call through a pointer may go to any function whose address is taken.
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
          call != nullptr && call->isIndirectCall()) {
        for (const llvm::Function& other : *function.getParent()) {
          if (other.hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true)) {
            reached.insert(&other);
          }
        }
      }
    }
  }
  return false;
}

} // namespace kiln::rtc
