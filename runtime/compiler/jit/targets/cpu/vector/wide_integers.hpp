// Vector forms of the operations on 64-bit integers for which a processor has only scalar ones.
#pragma once

#include "jit/targets/cpu/vector/lane_values.hpp"

namespace kiln::jit::cpu {

/// Between 64-bit integers and floats or doubles. Null if the processor's own way is as good.
llvm::Value* convert_wide(lane_values& values, const llvm::CastInst& conversion,
                          llvm::Value* source);

/// A quotient or a remainder. An inactive lane's divisor must not be zero.
llvm::Value* divide_wide(lane_values& values, const llvm::BinaryOperator& division,
                         llvm::Value* dividend, llvm::Value* divisor);

} // namespace kiln::jit::cpu
