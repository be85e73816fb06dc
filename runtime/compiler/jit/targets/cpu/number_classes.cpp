// Writes each run of neighbouring classes as an interval of the number line.
#include "jit/targets/cpu/number_classes.hpp"

#include "jit/kernel_ir.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;

struct interval {
  FPClassTest classes;
  APFloat lowest;
  APFloat highest;
};

/// In rising order. A comparison cannot tell the zeros apart.
SmallVector<interval, 7> intervals_of(const fltSemantics& format) {
  const APFloat infinity = APFloat::getInf(format);
  const APFloat largest = APFloat::getLargest(format);
  const APFloat normal = APFloat::getSmallestNormalized(format);
  const APFloat smallest = APFloat::getSmallest(format);
  const APFloat zero = APFloat::getZero(format);
  APFloat subnormal = normal;
  subnormal.next(true);
  return {{fcNegInf, -infinity, -infinity},        {fcNegNormal, -largest, -normal},
          {fcNegSubnormal, -subnormal, -smallest}, {fcZero, zero, zero},
          {fcPosSubnormal, smallest, subnormal},   {fcPosNormal, normal, largest},
          {fcPosInf, infinity, infinity}};
}

/// `classes` has no NaN, and both zeros or neither.
Value* compare(IRBuilderBase& builder, Value* number, FPClassTest classes) {
  Type* type = number->getType();
  const auto all = intervals_of(type->getScalarType()->getFltSemantics());
  ArrayRef<interval> line = all;
  if (fneg(classes) == classes) {
    number = builder.CreateUnaryIntrinsic(Intrinsic::fabs, number);
    line = line.drop_front(line.size() / 2);
  }
  const auto is_wanted = [&](const interval& each) { return (each.classes & classes) != fcNone; };
  Value* found = nullptr;
  for (const interval* first = find_if(line, is_wanted); first != line.end();) {
    const interval* end = std::find_if_not(first, line.end(), is_wanted);
    const auto above = [&] {
      return builder.CreateFCmpOGE(number, ConstantFP::get(type, first->lowest));
    };
    const auto below = [&] {
      return builder.CreateFCmpOLE(number, ConstantFP::get(type, end[-1].highest));
    };
    Value* is_inside = first == line.begin() ? below() : above();
    if (first != line.begin() && end != line.end()) {
      is_inside = builder.CreateAnd(is_inside, below());
    }
    found = found != nullptr ? builder.CreateOr(found, is_inside) : is_inside;
    first = std::find_if(end, line.end(), is_wanted);
  }
  return found != nullptr ? found : ConstantInt::getFalse(CmpInst::makeCmpResultType(type));
}

} // namespace

void compare_for_classes(Function& kernel) {
  for (IntrinsicInst* test : all_of_kind<IntrinsicInst>(kernel)) {
    if (test->getIntrinsicID() != Intrinsic::is_fpclass) {
      continue;
    }
    const auto classes = static_cast<FPClassTest>(constant_argument(*test, 1));
    const auto splits = [&](FPClassTest pair) {
      return (classes & pair) != fcNone && (classes & pair) != pair;
    };
    if (splits(fcZero) || splits(fcNan)) {
      continue;
    }
    IRBuilder<> builder(test);
    Value* number = test->getArgOperand(0);
    replace_call(test, (classes & fcNan) == fcNone
                           ? compare(builder, number, classes)
                           : builder.CreateNot(compare(builder, number, ~classes)));
  }
}

} // namespace kiln::jit::cpu
