// Folds maths calls on literals, and multiplies out constant powers.
#include "jit/math/simplify.hpp"

#include "devicelib/derived.hpp"
#include "jit/math/math.hpp"
#include "jit/math/table.hpp"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ValueHandle.h>

#include <cmath>
#include <optional>

namespace kiln::jit::math {
namespace {

using llvm::IRBuilderBase;
using llvm::Value;

std::optional<double> constant(const Value* value) {
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(value)) {
    return real->getValueAPF().convertToDouble();
  }
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(value)) {
    return static_cast<double>(integer->getSExtValue());
  }
  return std::nullopt;
}

/// C's functions run in long double, since libm does not keep all of them within SYCL's limits.
/// Native functions are left to the device.
template <typename T>
std::optional<double> evaluate(llvm::StringRef name, double first, double second) {
  const auto x = static_cast<T>(first);
  if (name == "nextafter") {
    return sycl::nextafter(x, static_cast<T>(second));
  }
#define KILN_CALL_unary (x)
#define KILN_CALL_binary (x, static_cast<T>(second))
#define KILN_CALL_with_int (x, static_cast<int>(second))
#define KILN_EVALUATE(function, callee, signature)                                                 \
  if (name == #function) {                                                                         \
    return static_cast<T>(callee KILN_CALL_##signature);                                           \
  }
#define KILN_MATH_C(function, signature) KILN_EVALUATE(function, __builtin_##function##l, signature)
#define KILN_MATH_SYCL(function, signature)                                                        \
  KILN_EVALUATE(function, devicelib::derived::function, signature)
#include <kiln/abi/math.def>
  return std::nullopt;
}

Value* fold(const call_site& site) {
  const auto first = constant(site.call->getArgOperand(0));
  const auto last = constant(site.call->getArgOperand(site.call->arg_size() - 1));
  if (!first || !last) {
    return nullptr;
  }
  llvm::Type* real = site.call->getType();
  const auto value = real->isFloatTy() ? evaluate<float>(site.callee->name, *first, *last)
                                       : evaluate<double>(site.callee->name, *first, *last);
  return value ? llvm::ConstantFP::get(real, *value) : nullptr;
}

/// Errs by at most n - 1 ulp.
Value* product(IRBuilderBase& builder, Value* x, int n) {
  if (n <= 1) {
    return n == 1 ? x : llvm::ConstantFP::get(x->getType(), 1);
  }
  Value* root = product(builder, x, n / 2);
  Value* square = builder.CreateFMul(root, root);
  return n % 2 == 0 ? square : builder.CreateFMul(square, x);
}

Value* reciprocal(IRBuilderBase& builder, Value* x) {
  return builder.CreateFDiv(llvm::ConstantFP::get(x->getType(), 1), x);
}

/// A negative power never forms the whole of x^-n, which can overflow when x^n is subnormal.
Value* integer_power(IRBuilderBase& builder, Value* x, int n) {
  if (n >= 0) {
    return product(builder, x, n);
  }
  if (n >= -8) {
    return product(builder, reciprocal(builder, x), -n);
  }
  Value* half = reciprocal(builder, product(builder, x, -n / 2));
  return builder.CreateFMul(half, n % 2 == 0 ? half : builder.CreateFDiv(half, x));
}

/// x^(n + 1/2), or its reciprocal. Unlike sqrt, pow makes both -0 and -infinity positive.
Value* half_power(IRBuilderBase& builder, Value* x, int n, bool is_negative) {
  llvm::Type* real = x->getType();
  Value* base = builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x);
  Value* is_infinite = builder.CreateFCmpOEQ(x, llvm::ConstantFP::getInfinity(real, true));
  Value* root = builder.CreateUnaryIntrinsic(
      llvm::Intrinsic::fabs,
      builder.CreateSelect(is_infinite, x, builder.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x)));
  return is_negative ? builder.CreateFDiv(integer_power(builder, base, -n), root)
                     : builder.CreateFMul(product(builder, base, n), root);
}

Value* reduce_power(const call_site& site) {
  if (site.callee->name != "pow" && site.callee->name != "pown") {
    return nullptr;
  }
  llvm::IRBuilder<> builder(site.call);
  Value* x = site.call->getArgOperand(0);
  Value* y = site.call->getArgOperand(1);
  if (const auto exponent = constant(y)) {
    if (*exponent >= -14 && *exponent <= 16 && *exponent == std::trunc(*exponent)) {
      return integer_power(builder, x, static_cast<int>(*exponent));
    }
    if (const double size = std::abs(*exponent); size < 7 && size - std::trunc(size) == 0.5) {
      return half_power(builder, x, static_cast<int>(size), *exponent < 0);
    }
  }
  return nullptr;
}

Value* reduce_base(const call_site& site) {
  const auto base = constant(site.call->getArgOperand(0));
  if (site.callee->name != "pow" || (base != 2 && base != 10)) {
    return nullptr;
  }
  llvm::IRBuilder<> builder(site.call);
  return call(builder, *find(base == 2 ? "exp2" : "exp10"), site.call->getArgOperand(1));
}

/// Replaces each call for which `simpler` gives a value, until there is none.
void rewrite_calls(llvm::Function& kernel, llvm::function_ref<Value*(const call_site&)> simpler) {
  for (bool has_new_constants = true; std::exchange(has_new_constants, false);) {
    // Simplifying may erase other calls.
    llvm::SmallVector<std::pair<llvm::WeakVH, const function*>> sites;
    for (const auto& [call, callee] : find_calls(*kernel.getParent())) {
      if (call->getFunction() == &kernel) {
        sites.emplace_back(call, callee);
      }
    }
    for (const auto& [handle, callee] : sites) {
      auto* call = llvm::cast_or_null<llvm::CallInst>(handle);
      Value* value = call != nullptr ? simpler({call, callee}) : nullptr;
      if (llvm::isa_and_nonnull<llvm::Constant>(value)) {
        llvm::replaceAndRecursivelySimplify(call, value);
        has_new_constants = true;
      } else if (value != nullptr) {
        replace(*call, value);
      }
    }
  }
}

} // namespace

void reduce_powers(llvm::Function& kernel) { rewrite_calls(kernel, reduce_power); }

} // namespace kiln::jit::math

void kiln::jit::evaluate_literal_math(llvm::Function& kernel) {
  math::rewrite_calls(kernel, math::fold);
  math::rewrite_calls(kernel, math::reduce_base);
}
