// Rewrites the x86 intrinsics that libraries such as Eigen use, and their inline assembly.
//
// Most of <immintrin.h> is generic IR already. What is left here are the instructions whose results
// differ from C's at the edges, and each keeps the processor's result there.
#include "jit/kernel_ir.hpp"
#include "jit/language/language.hpp"
#include "jit/targets/targets.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/Regex.h>

namespace kiln::jit {
namespace {

using llvm::CallInst;
using llvm::Value;
using builder_type = llvm::IRBuilder<>;
namespace intrinsic = llvm::Intrinsic;

unsigned lanes_of(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? vector->getNumElements() : 1;
}

/// The second operand, if either is a NaN or both are zeros.
Value* x86_extremum(builder_type& builder, bool is_minimum, Value* x, Value* y) {
  return builder.CreateSelect(
      is_minimum ? builder.CreateFCmpOLT(x, y) : builder.CreateFCmpOGT(x, y), x, y);
}

/// One call, as operations on its lanes.
class x86_call {
public:
  explicit x86_call(CallInst& call) : call_(call), builder_(&call) {
    // As in llvm.x86.sse2.max.pd and llvm.x86.avx.cvtt.ps2dq.256.
    const llvm::StringRef name =
        call.getCalledFunction()->getName().drop_front(sizeof "llvm.x86").split('.').second;
    std::tie(operation_, form_) = name.split('.');
  }

  /// Null if the instruction is not one of those below.
  Value* lower() {
    if (call_.getCalledFunction()->getName().contains("avx512") ||
        call_.getCalledFunction()->getName().contains("mmx") || call_.arg_empty()) {
      return nullptr;
    }
    if (operation_ == "movmsk" || operation_ == "pmovmskb") {
      return sign_bits();
    }
    const bool is_lowest_only = form_ == "ss" || form_ == "sd";
    const unsigned count = is_lowest_only ? 1
                                          : std::min(lanes_of(call_.getType()),
                                                     lanes_of(call_.getArgOperand(0)->getType()));
    if (call_.getType()->isVoidTy()) {
      return nullptr;
    }
    Value* whole =
        is_lowest_only ? call_.getArgOperand(0) : llvm::Constant::getNullValue(call_.getType());
    for (unsigned index = 0; index < count; ++index) {
      Value* value = lane_result(index);
      if (value == nullptr || !call_.getType()->isVectorTy()) {
        return value;
      }
      whole = builder_.CreateInsertElement(whole, value, index);
    }
    return whole;
  }

private:
  Value* lane(unsigned argument, unsigned index) {
    return builder_.CreateExtractElement(call_.getArgOperand(argument), index);
  }

  Value* is_negative(Value* value) {
    return builder_.CreateIsNeg(
        builder_.CreateBitCast(value, builder_.getIntNTy(value->getType()->getScalarSizeInBits())));
  }

  Value* sign_bits() {
    Value* bits = builder_.getInt32(0);
    for (unsigned index = 0; index < lanes_of(call_.getArgOperand(0)->getType()); ++index) {
      bits = builder_.CreateOr(bits, builder_.CreateSelect(is_negative(lane(0, index)),
                                                           builder_.getInt32(1U << index),
                                                           builder_.getInt32(0)));
    }
    return bits;
  }

  Value* lane_result(unsigned index) {
    llvm::Type* type = call_.getType()->getScalarType();
    if (operation_ == "min" || operation_ == "max") {
      Value* x = lane(0, index);
      return x86_extremum(builder_, operation_ == "min", x, lane(1, index));
    }
    if (operation_ == "rcp" || operation_ == "rsqrt") { // Exact, where twelve bits are promised.
      Value* x = lane(0, index);
      return builder_.CreateFDiv(
          llvm::ConstantFP::get(type, 1),
          operation_ == "rcp" ? x : builder_.CreateUnaryIntrinsic(intrinsic::sqrt, x));
    }
    if (operation_ == "round") {
      return round(lane(call_.arg_size() - 2, index));
    }
    if (operation_ == "blendv" || operation_ == "blendvps" || operation_ == "blendvpd" ||
        operation_ == "pblendvb") {
      return builder_.CreateSelect(is_negative(lane(2, index)), lane(1, index), lane(0, index));
    }
    if (operation_ == "addsub") {
      return builder_.CreateBinOp(index % 2 == 0 ? llvm::Instruction::FSub
                                                 : llvm::Instruction::FAdd,
                                  lane(0, index), lane(1, index));
    }
    if (operation_ == "hadd" || (operation_ == "phadd" && !form_.starts_with("sw"))) {
      return add_neighbours(index);
    }
    if (operation_ == "pslli" || operation_ == "psrli" || operation_ == "psrai") {
      return shift(lane(0, index));
    }
    return operation_.starts_with("cvt") && call_.arg_size() == 1 ? convert(index) : nullptr;
  }

  Value* round(Value* x) {
    constexpr intrinsic::ID modes[] = {intrinsic::rint, intrinsic::floor, intrinsic::ceil,
                                       intrinsic::trunc};
    constexpr std::uint64_t current_mode = 4; // To nearest, on every device.
    const std::uint64_t mode = constant_argument(call_, call_.arg_size() - 1);
    return builder_.CreateUnaryIntrinsic(modes[(mode & current_mode) != 0 ? 0 : mode % 4], x);
  }

  /// Each 128 bits of the result hold the sums of the first operand's pairs, then the second's.
  Value* add_neighbours(unsigned index) {
    const unsigned part = 128 / call_.getType()->getScalarSizeInBits();
    const unsigned argument = index % part / (part / 2);
    const unsigned first = index / part * part + index % (part / 2) * 2;
    Value* x = lane(argument, first);
    return builder_.CreateBinOp(x->getType()->isIntegerTy() ? llvm::Instruction::Add
                                                            : llvm::Instruction::FAdd,
                                x, lane(argument, first + 1));
  }

  /// A count past the width shifts everything out.
  Value* shift(Value* x) {
    Value* count = call_.getArgOperand(1);
    Value* most = builder_.getInt32(x->getType()->getScalarSizeInBits() - 1);
    Value* by = builder_.CreateZExtOrTrunc(
        builder_.CreateBinaryIntrinsic(intrinsic::umin, count, most), x->getType());
    if (operation_ == "psrai") {
      return builder_.CreateAShr(x, by);
    }
    return builder_.CreateSelect(
        builder_.CreateICmpUGT(count, most), llvm::Constant::getNullValue(x->getType()),
        operation_ == "pslli" ? builder_.CreateShl(x, by) : builder_.CreateLShr(x, by));
  }

  /// A NaN, or a value out of range, gives the lowest integer.
  Value* convert(unsigned index) {
    llvm::Type* type = call_.getType()->getScalarType();
    if (!call_.getArgOperand(0)->getType()->isVectorTy() ||
        !call_.getArgOperand(0)->getType()->isFPOrFPVectorTy() ||
        !(type->isIntegerTy() || type->isFloatTy())) {
      return nullptr;
    }
    Value* x = lane(0, index);
    if (type->isFloatTy()) {
      return builder_.CreateFPTrunc(x, type);
    }
    x = builder_.CreateUnaryIntrinsic(
        operation_.starts_with("cvtt") ? intrinsic::trunc : intrinsic::rint, x);
    const llvm::APInt lowest = llvm::APInt::getSignedMinValue(type->getScalarSizeInBits());
    Value* fits =
        builder_.CreateFCmpOLT(builder_.CreateUnaryIntrinsic(intrinsic::fabs, x),
                               llvm::ConstantFP::get(x->getType(), lowest.roundToDouble()));
    return builder_.CreateSelect(fits, builder_.CreateFPToSI(x, type), builder_.getInt(lowest));
  }

  CallInst& call_;
  builder_type builder_;
  llvm::StringRef operation_;
  llvm::StringRef form_;
};

/// `asm("" : "+x"(value))` hides a value from the optimiser, and `asm("# text")` marks a listing.
/// One that clobbers memory orders accesses, which the kernel may rely on, so it stays.
bool remove_empty_assembly(CallInst& call) {
  const auto& assembly = *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
  const llvm::StringRef text = llvm::StringRef(assembly.getAsmString()).trim();
  if ((!text.empty() && (!text.starts_with("#") || text.contains('\n'))) ||
      llvm::StringRef(assembly.getConstraintString()).contains("~{memory}")) {
    return false;
  }
  const llvm::InlineAsm::ConstraintInfoVector constraints = assembly.ParseConstraints();
  const auto outputs = llvm::count_if(
      constraints, [](const auto& next) { return next.Type == llvm::InlineAsm::isOutput; });
  if (outputs == 0) {
    call.eraseFromParent();
    return true;
  }
  // One output, and one input that is tied to it.
  const bool is_indirect = constraints[0].isIndirect;
  if (outputs != 1 || call.arg_size() != (is_indirect ? 2 : 1) ||
      !llvm::StringRef(assembly.getConstraintString()).contains(",0")) {
    return false;
  }
  llvm::IRBuilder<> builder(&call);
  Value* value = call.getArgOperand(call.arg_size() - 1);
  if (is_indirect) {
    builder.CreateAlignedStore(value, call.getArgOperand(0), llvm::Align(1));
  } else if (value->getType() != call.getType()) {
    return false;
  }
  replace_call(&call, is_indirect ? nullptr : value);
  return true;
}

/// Eigen 3.4 writes `minps` and its kin as assembly, to fix the order of their operands.
bool lower_extremum_assembly(CallInst& call) {
  const auto& assembly = *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
  const std::string text = assembly.getAsmString() + ";" + assembly.getConstraintString();
  llvm::Type* element = call.getType()->getScalarType();
  const std::string operation = element->isFloatTy() ? "(min|max)ps" : "(min|max)pd";
  const llvm::Regex forms("^(" + operation + R"( \$1, \$0;=x,x,0|v)" + operation +
                          R"( \$1, \$2, \$0;=x,x,x),~)");
  if (!(element->isFloatTy() || element->isDoubleTy()) || !forms.match(text) ||
      !llvm::all_of(call.args(),
                    [&](Value* given) { return given->getType() == call.getType(); })) {
    return false;
  }
  builder_type builder(&call);
  replace_call(&call, x86_extremum(builder, llvm::StringRef(text).contains("min"),
                                   call.getArgOperand(1), call.getArgOperand(0)));
  return true;
}

void forbid_reassociation(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (llvm::isa<llvm::FPMathOperator>(instruction)) {
      instruction.setHasAllowReassoc(false);
    }
  }
}

} // namespace

llvm::Error lower_host_instructions(compilation& work) {
  const auto adopt = hooks_for(work.job.target).adopt_assembly;
  bool hid_a_value = false;
  for (CallInst* call : all_of_kind<CallInst>(work.kernel())) {
    if (call->isInlineAsm() && adopt != nullptr && adopt(*call)) {
      call->addFnAttr(llvm::Attribute::get(work.context, adopted_assembly));
    } else if (call->isInlineAsm()) {
      const bool has_operands = !call->arg_empty();
      hid_a_value |=
          !lower_extremum_assembly(*call) && remove_empty_assembly(*call) && has_operands;
    } else if (call->getCalledOperand()->getName().starts_with("llvm.x86.")) {
      if (Value* value = x86_call(*call).lower()) {
        replace_call(call, value);
      }
    }
  }
  // Hiding a value is how code keeps -ffast-math from simplifying (x + c) - c.
  if (hid_a_value) {
    forbid_reassociation(work.kernel());
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
