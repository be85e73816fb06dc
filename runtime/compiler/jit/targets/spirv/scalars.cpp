// Takes a kernel's own vectors apart, since SPIR-V has only some lengths and operations.
#include "jit/passes.hpp"
#include "jit/targets/spirv/spirv.hpp"

namespace kiln::jit {

using llvm::Value;

void split_bitcast(llvm::BitCastInst& cast) {
  llvm::IRBuilder<> builder(&cast);
  Value* source = cast.getOperand(0);
  const unsigned from = source->getType()->getScalarSizeInBits();
  const unsigned to = cast.getType()->getScalarSizeInBits();
  const auto element_at = [&](unsigned start) {
    llvm::Type* wide = builder.getIntNTy(std::max(from, to));
    Value* bits = llvm::Constant::getNullValue(wide);
    for (unsigned at = start / from * from; at < start + to; at += from) {
      Value* part = source->getType()->isVectorTy()
                        ? builder.CreateExtractElement(source, at / from)
                        : source;
      part = builder.CreateZExt(builder.CreateBitCast(part, builder.getIntNTy(from)), wide);
      bits = builder.CreateOr(at < start ? builder.CreateLShr(part, start - at)
                                         : builder.CreateShl(part, at - start),
                              bits);
    }
    return builder.CreateBitCast(builder.CreateTrunc(bits, builder.getIntNTy(to)),
                                 cast.getType()->getScalarType());
  };
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(cast.getType());
  if (vector == nullptr) {
    replace_call(&cast, element_at(0));
    return;
  }
  Value* result = llvm::PoisonValue::get(cast.getType());
  for (unsigned index = 0; index < vector->getNumElements(); ++index) {
    result = builder.CreateInsertElement(result, element_at(index * to), index);
  }
  replace_call(&cast, result);
}

llvm::Error scalarize_for_spirv(compilation& work) {
  // LLVM's scalariser leaves these undone.
  for (llvm::BitCastInst* cast : all_of_kind<llvm::BitCastInst>(work.kernel())) {
    if (cast->getSrcTy()->isVectorTy() || cast->getDestTy()->isVectorTy()) {
      split_bitcast(*cast);
    }
  }
  return scalarize(work);
}

} // namespace kiln::jit
