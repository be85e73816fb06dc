// The PTX instructions that `asm` may hold, besides `mov`. `op.a.b` is `__kiln_ptx_op_a_b`, and the
// register `%name` is `__kiln_ptx_special_name`.
#pragma once

#include <kiln/cuda/binary16.hpp>
#include <kiln/cuda/warp.hpp>

#define KILN_PTX(Result, name, parameters, ...)                                                    \
  extern "C" inline Result __kiln_ptx_##name parameters { return __VA_ARGS__; }
// They use no public name, since a text may have its own for each.
#define KILN_TO_HALF(mode, name)                                                                   \
  KILN_PTX(short, cvt_##mode##_f16_f32, (float x),                                                 \
           __builtin_bit_cast(                                                                     \
               short, kiln_cuda::to_real<kiln_cuda::binary16, kiln_cuda::rounding::name>(x)))

// A text that has `asm` gets all of these.
namespace kiln_ptx {

KILN_TO_HALF(rn, rn)
KILN_TO_HALF(rz, rz)
KILN_TO_HALF(rp, ru)
KILN_TO_HALF(rm, rd)
KILN_PTX(float, cvt_f32_f16, (short x), __builtin_bit_cast(kiln_cuda::binary16, x))
KILN_PTX(unsigned, special_laneid, (), kiln_cuda::lane())
KILN_PTX(unsigned, special_lanemask_lt, (), (1U << kiln_cuda::lane()) - 1)

} // namespace kiln_ptx

#undef KILN_TO_HALF
#undef KILN_PTX
