; What is not inlined goes to the functions of SLEEF, libm or OpenCL.
; RUN: kiln-opt %s --processor=haswell --until=cpu-math | FileCheck %s --check-prefix=AVX2
; RUN: kiln-opt %s --processor=nehalem --until=cpu-math | FileCheck %s --check-prefix=SSE4
; RUN: kiln-opt %s --processor=haswell --scalar --until=cpu-math | FileCheck %s --check-prefix=SCALAR
; RUN: kiln-opt %s --target=spirv | spirv-dis | FileCheck %s --check-prefix=SPIRV

; AVX2: call <8 x float> @Sleef_finz_tgammaf8_u10avx2
; AVX2: call float @remainderf
; SSE4-DAG: call <4 x float> @Sleef_cinz_sinf4_u35sse4
; SSE4-DAG: call <4 x float> @Sleef_cinz_tgammaf4_u10sse4
; SCALAR: call float @Sleef_finz_tgammaf1_u10purecfma
; SPIRV: OpExtInst %float {{.*}} tgamma
; SPIRV: OpExtInst %float {{.*}} remainder
; A driver's native division may have only 12 bits.
; SPIRV: OpFDiv
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %i = call i64 @__kiln_device_global_id(i32 0)
  %at = getelementptr float, ptr %out, i64 %i
  %x = load float, ptr %at
  %sine = call float @sinf(float %x)
  %cosine = call float @cosf(float %x)
  %a = call float @tgammaf(float %sine)
  %b = call float @remainderf(float %a, float %cosine)
  %c = call float @__kiln_math_rsqrt_f32(float %b)
  %d = call float @__kiln_math_native_powr_f32(float %c, float %x)
  %e = call float @__kiln_math_native_recip_f32(float %d)
  %f = call float @__kiln_math_native_tan_f32(float %e)
  %g = call float @__kiln_math_native_divide_f32(float %f, float %x)
  store float %g, ptr %at
  ret void
}

declare i64 @__kiln_device_global_id(i32)
declare float @sinf(float)
declare float @cosf(float)
declare float @tgammaf(float)
declare float @remainderf(float, float)
declare float @__kiln_math_rsqrt_f32(float)
declare float @__kiln_math_native_powr_f32(float, float)
declare float @__kiln_math_native_recip_f32(float)
declare float @__kiln_math_native_tan_f32(float)
declare float @__kiln_math_native_divide_f32(float, float)
