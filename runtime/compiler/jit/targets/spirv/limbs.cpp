// Arithmetic on integers of any width, built from operations on 64 bits.
#include "jit/targets/spirv/limbs.hpp"

namespace kiln::jit {

using llvm::Instruction;
using llvm::Value;

limbs limb_builder::resize(limbs value, unsigned bits) {
  value.resize(llvm::divideCeil(bits, limb_bits), builder_.getInt64(0));
  if (bits % limb_bits != 0) {
    value.back() =
        builder_.CreateAnd(value.back(), llvm::maskTrailingOnes<uint64_t>(bits % limb_bits));
  }
  return value;
}

limbs limb_builder::sign_extend(limbs value, unsigned from, unsigned to) {
  if (const unsigned spare = value.size() * limb_bits - from; spare != 0) {
    value.back() = builder_.CreateAShr(builder_.CreateShl(value.back(), spare), spare);
  }
  value.resize(llvm::divideCeil(to, limb_bits), builder_.CreateAShr(value.back(), limb_bits - 1));
  return value;
}

limbs limb_builder::add(const limbs& left, const limbs& right, Value* carry) {
  limbs sum;
  for (const auto [a, b] : llvm::zip(left, right)) {
    Value* partial = builder_.CreateAdd(a, b);
    sum.push_back(builder_.CreateAdd(partial, builder_.CreateZExt(carry, a->getType())));
    carry = builder_.CreateOr(builder_.CreateICmpULT(partial, a),
                              builder_.CreateICmpULT(sum.back(), partial));
  }
  return sum;
}

Value* limb_builder::multiply_high(Value* left, Value* right) {
  const auto low = [&](Value* value) { return builder_.CreateAnd(value, UINT32_MAX); };
  const auto high = [&](Value* value) { return builder_.CreateLShr(value, limb_bits / 2); };
  Value* first = builder_.CreateAdd(builder_.CreateMul(high(left), low(right)),
                                    high(builder_.CreateMul(low(left), low(right))));
  Value* second = builder_.CreateAdd(builder_.CreateMul(low(left), high(right)), low(first));
  return builder_.CreateAdd(builder_.CreateMul(high(left), high(right)),
                            builder_.CreateAdd(high(first), high(second)));
}

limbs limb_builder::multiply(const limbs& left, const limbs& right) {
  const std::size_t count = left.size();
  limbs product(count, builder_.getInt64(0));
  for (std::size_t i = 0; i < count; ++i) {
    limbs lows(count, builder_.getInt64(0));
    limbs highs = lows;
    for (std::size_t j = 0; i + j < count; ++j) {
      lows[i + j] = builder_.CreateMul(left[i], right[j]);
      if (i + j + 1 < count) {
        highs[i + j + 1] = multiply_high(left[i], right[j]);
      }
    }
    product = add(add(product, lows, builder_.getFalse()), highs, builder_.getFalse());
  }
  return product;
}

limbs limb_builder::shift(bool is_left, const limbs& value, Value* amount, Value* fill) {
  const auto count = static_cast<int>(value.size());
  const auto limb = [&](int index) {
    return index < 0 ? builder_.getInt64(0) : index < count ? value[index] : fill;
  };
  const auto toward = is_left ? Instruction::Shl : Instruction::LShr;
  const auto away = is_left ? Instruction::LShr : Instruction::Shl;
  Value* within = builder_.CreateAnd(amount, limb_bits - 1);
  Value* whole = builder_.CreateLShr(amount, llvm::Log2_32(limb_bits));
  // In two steps, since a shift by the full width is undefined.
  Value* back = builder_.CreateSub(builder_.getInt64(limb_bits - 1), within);

  limbs result(count, fill);
  const int direction = is_left ? -1 : 1;
  for (int moved = 0; moved < count; ++moved) {
    limbs candidate;
    for (int index = 0; index < count; ++index) {
      const int source = index + direction * moved;
      Value* spill = builder_.CreateBinOp(away, limb(source + direction), builder_.getInt64(1));
      candidate.push_back(builder_.CreateOr(builder_.CreateBinOp(toward, limb(source), within),
                                            builder_.CreateBinOp(away, spill, back)));
    }
    result = select(builder_.CreateICmpEQ(whole, builder_.getInt64(moved)), candidate, result);
  }
  return result;
}

limbs limb_builder::binary(Instruction::BinaryOps operation, limbs left, limbs right,
                           unsigned bits) {
  const bool is_signed_division = operation == Instruction::SDiv || operation == Instruction::SRem;
  if (operation == Instruction::AShr || is_signed_division) {
    left = sign_extend(left, bits, bits);
  }
  if (is_signed_division) {
    right = sign_extend(right, bits, bits);
  }
  if (left.size() == 1 || Instruction::isBitwiseLogicOp(operation)) {
    for (auto [a, b] : llvm::zip(left, right)) {
      a = builder_.CreateBinOp(operation, a, b);
    }
    return resize(left, bits);
  }
  Value* zero = builder_.getInt64(0);
  switch (operation) {
  case Instruction::Add:
    return resize(add(left, right, builder_.getFalse()), bits);
  case Instruction::Sub:
    for (Value*& limb : right) {
      limb = builder_.CreateNot(limb);
    }
    return resize(add(left, right, builder_.getTrue()), bits);
  case Instruction::Mul:
    return resize(multiply(left, right), bits);
  case Instruction::Shl:
  case Instruction::LShr:
    return resize(shift(operation == Instruction::Shl, left, right.front(), zero), bits);
  case Instruction::AShr:
    return resize(
        shift(false, left, right.front(), builder_.CreateAShr(left.back(), limb_bits - 1)), bits);
  default:
    return {};
  }
}

Value* limb_builder::compare(llvm::CmpInst::Predicate predicate, limbs left, limbs right,
                             unsigned bits) {
  if (llvm::CmpInst::isSigned(predicate)) {
    left = sign_extend(left, bits, bits);
    right = sign_extend(right, bits, bits);
  }
  // The highest limbs that differ decide, and only the top ones have a sign.
  Value* result = builder_.getInt1(llvm::CmpInst::isTrueWhenEqual(predicate));
  for (std::size_t index = 0; index < left.size(); ++index) {
    const auto test =
        index + 1 == left.size() ? predicate : llvm::ICmpInst::getUnsignedPredicate(predicate);
    Value* here = builder_.CreateICmp(test, left[index], right[index]);
    result = index == 0 ? here
                        : builder_.CreateSelect(builder_.CreateICmpEQ(left[index], right[index]),
                                                result, here);
  }
  return result;
}

limbs limb_builder::select(Value* condition, const limbs& chosen, const limbs& otherwise) {
  limbs result;
  for (const auto [a, b] : llvm::zip(chosen, otherwise)) {
    result.push_back(builder_.CreateSelect(condition, a, b));
  }
  return result;
}

limbs limb_builder::count_bits(llvm::Intrinsic::ID which, const limbs& value, unsigned bits) {
  Value* total = builder_.getInt64(0);
  for (std::size_t step = 0; step < value.size(); ++step) {
    // Ends with the limb at which counting starts.
    Value* limb = value[which == llvm::Intrinsic::cttz ? value.size() - 1 - step : step];
    if (which == llvm::Intrinsic::ctpop) {
      total = builder_.CreateAdd(total, builder_.CreateUnaryIntrinsic(which, limb));
    } else {
      Value* further =
          builder_.CreateSelect(builder_.CreateIsNull(limb), total, builder_.getInt64(0));
      total = builder_.CreateAdd(further,
                                 builder_.CreateBinaryIntrinsic(which, limb, builder_.getFalse()));
    }
  }
  Value* width = builder_.getInt64(bits);
  if (which == llvm::Intrinsic::ctlz) {
    total = builder_.CreateSub(total, builder_.getInt64(value.size() * limb_bits - bits));
  }
  return resize({builder_.CreateSelect(builder_.CreateICmpULT(total, width), total, width)}, bits);
}

} // namespace kiln::jit
