// The rules that give an instruction's stride from its operands' shapes.
#pragma once

#include "jit/targets/cpu/shapes.hpp"

namespace kiln::jit::cpu {

struct inference {
  std::optional<std::int64_t> stride;
  guard condition = guard::none;
  bool no_signed_wrap = false;
  bool no_unsigned_wrap = false;
};

/// For an instruction whose operands are all strided, at least one of them by more than 0.
inference infer_stride(const shape_analysis& shapes, llvm::Instruction& instruction,
                       unsigned width);

} // namespace kiln::jit::cpu
