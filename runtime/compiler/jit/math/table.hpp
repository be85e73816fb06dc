// math.def as the JIT sees it: which function a declaration is, and how to call one.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace llvm {
class CallInst;
class Function;
class FunctionType;
class IRBuilderBase;
class Module;
class Type;
class Value;
} // namespace llvm

namespace kiln::jit::math {

enum class signature { unary, binary, with_int };
enum class origin { c, sycl, native };

struct function {
  /// As in math.def, with `native_` before a native function's.
  llvm::StringLiteral name;
  math::signature signature;
  math::origin origin;

  llvm::FunctionType* type(llvm::Type* real) const;
  /// `prefix`, the name, and `_f32` or `_f64`.
  std::string symbol(llvm::StringRef prefix, const llvm::Type* real) const;
  /// What libm calls it, were it there.
  std::string libm_name(const llvm::Type* real) const;
};

inline constexpr llvm::StringLiteral normal_prefix = "__kiln_math_";

/// Null if there is none.
const function* find(llvm::StringRef name);
/// Null unless `declaration` is a function in normal form.
const function* identify(const llvm::Function& declaration);

/// Declares a function that touches no memory and always returns.
llvm::Function* declare_pure(llvm::Module& module, llvm::StringRef name, llvm::FunctionType* type);

/// Calls a function in normal form. The first argument decides between float and double.
llvm::Value* call(llvm::IRBuilderBase& builder, const function& callee,
                  llvm::ArrayRef<llvm::Value*> arguments);

struct call_site {
  llvm::CallInst* call;
  const function* callee;
};

llvm::SmallVector<llvm::CallInst*> direct_calls(llvm::Function& callee);
llvm::SmallVector<call_site> find_calls(llvm::Module& module);

void replace(llvm::CallInst& call, llvm::Value* value);
void erase_unused_declarations(llvm::Module& module);

} // namespace kiln::jit::math
