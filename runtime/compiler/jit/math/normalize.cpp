// Brings every spelling of a maths function to normal form.
#include "jit/math/library.hpp"
#include "jit/math/math.hpp"
#include "jit/math/table.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace kiln::jit {
namespace {

using llvm::IRBuilderBase;
using llvm::Value;
using values = llvm::ArrayRef<Value*>;
using emitter = llvm::function_ref<Value*(IRBuilderBase&, values)>;

/// The intrinsic for one of libm's exact functions, or for an intrinsic that means the same.
llvm::Intrinsic::ID exact_intrinsic(llvm::StringRef name) {
  namespace id = llvm::Intrinsic;
  return llvm::StringSwitch<id::ID>(name)
      .Case("ceil", id::ceil)
      .Case("copysign", id::copysign)
      .Case("fabs", id::fabs)
      .Case("floor", id::floor)
      .Case("fma", id::fma)
      .Case("fmax", id::maxnum)
      .Case("fmin", id::minnum)
      .Cases("rint", "nearbyint", "roundeven", id::rint)
      .Case("round", id::round)
      .Case("sqrt", id::sqrt)
      .Case("trunc", id::trunc)
      .Default(id::not_intrinsic);
}

bool is_computable(const llvm::Type* type) {
  const llvm::Type* scalar = type->getScalarType();
  return scalar->isHalfTy() || scalar->isFloatTy() || scalar->isDoubleTy();
}

/// Applies `emit`, which takes scalar floats and doubles, to halves and vectors too.
Value* emit_scalars(IRBuilderBase& builder, llvm::Type* result, values arguments, emitter emit) {
  if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(result)) {
    Value* whole = llvm::PoisonValue::get(vector);
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      const auto parts = llvm::to_vector(llvm::map_range(arguments, [&](Value* argument) {
        return argument->getType()->isVectorTy() ? builder.CreateExtractElement(argument, lane)
                                                 : argument;
      }));
      whole = builder.CreateInsertElement(
          whole, emit_scalars(builder, vector->getElementType(), parts, emit), lane);
    }
    return whole;
  }
  const auto widened = llvm::to_vector(llvm::map_range(arguments, [&](Value* argument) {
    return argument->getType()->isHalfTy() ? builder.CreateFPExt(argument, builder.getFloatTy())
                                           : argument;
  }));
  Value* value = emit(builder, widened);
  return result->isHalfTy()      ? builder.CreateFPTrunc(value, result)
         : result->isIntegerTy() ? builder.CreateSExtOrTrunc(value, result)
                                 : value;
}

void rewrite(llvm::Instruction& old, values arguments, emitter emit) {
  llvm::IRBuilder<> builder(&old);
  llvm::FastMathFlags kept;
  kept.setApproxFunc(llvm::isa<llvm::FPMathOperator>(old) && old.hasApproxFunc());
  builder.setFastMathFlags(kept);
  old.replaceAllUsesWith(emit_scalars(builder, old.getType(), arguments, emit));
  old.eraseFromParent();
}

void rewrite_calls(llvm::Function& callee, emitter emit) {
  for (llvm::CallInst* call : math::direct_calls(callee)) {
    rewrite(*call, llvm::SmallVector<Value*>(call->args()), emit);
  }
}

/// Calls what libm calls `name`, which the device library defines.
Value* call_libm(IRBuilderBase& builder, llvm::StringRef name, llvm::Type* result,
                 values arguments) {
  const auto types =
      llvm::to_vector(llvm::map_range(arguments, [](Value* v) { return v->getType(); }));
  const auto callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      (name + (types[0]->isFloatTy() ? "f" : "")).str(),
      llvm::FunctionType::get(result, types, false));
  return builder.CreateCall(callee, arguments);
}

Value* emit_frexp(IRBuilderBase& builder, Value* x, llvm::Type* pair) {
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Value* slot = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(builder.getInt32Ty());
  Value* fraction = builder.CreateFPTrunc(call_libm(builder, "frexp", x->getType(), {x, slot}),
                                          pair->getStructElementType(0));
  return builder.CreateInsertValue(
      builder.CreateInsertValue(llvm::PoisonValue::get(pair), fraction, 0),
      builder.CreateLoad(builder.getInt32Ty(), slot), 1);
}

void rewrite_intrinsic(llvm::Function& intrinsic) {
  const llvm::StringRef name = llvm::Intrinsic::getBaseName(intrinsic.getIntrinsicID())
                                   .drop_front(llvm::StringRef("llvm.").size());
  llvm::Type* result = intrinsic.getReturnType();
  if (const math::function* function = math::find(name == "powi" ? "pown" : name)) {
    rewrite_calls(intrinsic,
                  [&](IRBuilderBase& b, values a) { return math::call(b, *function, a); });
  } else if (name == "nearbyint" || name == "roundeven") {
    intrinsic.replaceAllUsesWith(
        llvm::Intrinsic::getDeclaration(intrinsic.getParent(), llvm::Intrinsic::rint, result));
  } else if (name == "lrint" || name == "llrint" || name == "lround" || name == "llround") {
    const auto id = name.ends_with("rint") ? llvm::Intrinsic::rint : llvm::Intrinsic::round;
    rewrite_calls(intrinsic, [&](IRBuilderBase& b, values a) {
      return b.CreateFPToSI(b.CreateUnaryIntrinsic(id, a[0]), result->getScalarType());
    });
  } else if (name == "minimum" || name == "maximum") {
    rewrite_calls(intrinsic, [&](IRBuilderBase& b, values a) {
      return call_libm(b, ("f" + name).str(), a[0]->getType(), a);
    });
  } else if (name == "frexp" && result->getStructElementType(1)->isIntegerTy(32)) {
    rewrite_calls(intrinsic,
                  [&](IRBuilderBase& b, values a) { return emit_frexp(b, a[0], result); });
  }
}

/// A function whose address is taken gets a body, which inlining resolves like any other.
void define_as_forwarder(llvm::Function& declaration, emitter emit) {
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(declaration.getContext(), "", &declaration));
  const auto arguments = llvm::to_vector_of<Value*>(llvm::make_pointer_range(declaration.args()));
  builder.CreateRet(emit(builder, arguments));
  declaration.setLinkage(llvm::GlobalValue::InternalLinkage);
  declaration.setName("kiln.libm." + declaration.getName().str());
}

void rewrite_libm(llvm::Function& declaration) {
  llvm::StringRef name = declaration.getName();
  // Before 2.31, glibc's headers call `__exp_finite` for `exp` under -ffinite-math-only.
  if (name.starts_with("__") && name.consume_back("_finite")) {
    name = name.drop_front(2);
  }
  llvm::Type* real = declaration.getReturnType();
  if (!(real->isFloatTy() ? name.consume_back("f") : real->isDoubleTy())) {
    return;
  }
  const math::function* function = math::find(name);
  const llvm::Intrinsic::ID id = exact_intrinsic(name);
  llvm::FunctionType* expected = nullptr;
  if (function && function->origin == math::origin::c) {
    expected = function->type(real);
  } else if (id != llvm::Intrinsic::not_intrinsic) {
    expected = llvm::Intrinsic::getType(declaration.getContext(), id, real);
  }
  if (expected != declaration.getFunctionType()) {
    return;
  }
  const auto emit = [&](IRBuilderBase& b, values a) {
    return function ? math::call(b, *function, a) : b.CreateIntrinsic(id, real, a);
  };
  rewrite_calls(declaration, emit);
  if (!declaration.use_empty()) {
    define_as_forwarder(declaration, emit);
  }
}

void rewrite_remainders(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (instruction.getOpcode() == llvm::Instruction::FRem &&
        is_computable(instruction.getType())) {
      rewrite(instruction, {instruction.getOperand(0), instruction.getOperand(1)},
              [](IRBuilderBase& b, values a) { return math::call(b, *math::find("fmod"), a); });
    }
  }
}

bool may_be_in_library(const llvm::Function& function) {
  const llvm::StringRef name = function.getName();
  return function.isDeclaration() && !function.isIntrinsic() && !name.starts_with("__kiln_") &&
         !name.starts_with("_Z");
}

} // namespace

void math::rewrite_in_normal_form(llvm::Module& module) {
  for (llvm::Function* function : llvm::to_vector(llvm::make_pointer_range(module))) {
    if (!function->isDeclaration()) {
      rewrite_remainders(*function);
      continue;
    }
    if (function->arg_empty() || !is_computable(function->getArg(0)->getType())) {
      continue;
    }
    if (function->isIntrinsic()) {
      rewrite_intrinsic(*function);
    } else if (identify(*function)) {
      declare_pure(module, function->getName(), function->getFunctionType());
      for (llvm::CallInst* call : direct_calls(*function)) {
        call->setAttributes({});
      }
    } else {
      rewrite_libm(*function);
    }
  }
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (function.isDeclaration() && function.use_empty()) {
      function.eraseFromParent();
    }
  }
}

llvm::Error normalize_math(compilation& work) {
  llvm::Module& module = *work.module;
  math::rewrite_in_normal_form(module);
  // One of the library's functions may call another through an intrinsic.
  while (llvm::any_of(module, may_be_in_library)) {
    auto linked = math::link_needed(module, math::device_library());
    if (!linked) {
      return linked.takeError();
    }
    if (!*linked) {
      break;
    }
    math::rewrite_in_normal_form(module);
  }
  math::settle_contraction(module, work.job.target);
  return llvm::Error::success();
}

} // namespace kiln::jit
