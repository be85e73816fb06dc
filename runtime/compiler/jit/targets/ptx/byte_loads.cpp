// Reads a long vector of bytes in pieces that are aligned.
//
// LLVM 19's code generator reads 16 bytes with one instruction whatever their alignment, and the
// GPU then stops the kernel. The optimiser makes such vectors of ordinary loops over characters.
#include "jit/kernel_ir.hpp"
#include "jit/targets/ptx/ptx.hpp"

namespace kiln::jit {
namespace {

constexpr unsigned widest_load = 16;

void load_in_pieces(llvm::LoadInst& load, unsigned bytes) {
  const auto piece = static_cast<unsigned>(llvm::MinAlign(bytes, load.getAlign().value()));
  llvm::IRBuilder<> builder(&load);
  llvm::Type* type = builder.getIntNTy(piece * 8);
  llvm::Value* pieces = llvm::PoisonValue::get(llvm::FixedVectorType::get(type, bytes / piece));
  for (unsigned i = 0; i < bytes / piece; ++i) {
    llvm::LoadInst* part = builder.CreateAlignedLoad(
        type, builder.CreateConstGEP1_32(type, load.getPointerOperand(), i), llvm::Align(piece),
        load.isVolatile());
    part->copyMetadata(load, {llvm::LLVMContext::MD_invariant_load,
                              llvm::LLVMContext::MD_alias_scope, llvm::LLVMContext::MD_noalias});
    pieces = builder.CreateInsertElement(pieces, part, i);
  }
  replace_call(&load, builder.CreateBitCast(pieces, load.getType()));
}

} // namespace

llvm::Error split_byte_loads(compilation& work) {
  for (llvm::LoadInst* load : all_of_kind<llvm::LoadInst>(work.kernel())) {
    const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(load->getType());
    if (type != nullptr && type->getElementType()->isIntegerTy(8) &&
        type->getNumElements() >= widest_load && load->getAlign() < widest_load) {
      load_in_pieces(*load, type->getNumElements());
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
