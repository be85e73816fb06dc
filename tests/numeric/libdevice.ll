; PTX uses its own instructions where they are accurate enough, and otherwise libdevice.
; RUN: kiln-opt %s --target=ptx --libdevice="$KILN_TEST_LIBDEVICE" | FileCheck %s --check-prefix=PTX
; RUN: not kiln-opt %s --target=ptx 2>&1 | FileCheck %s --check-prefix=MISSING
; PTX-NOT: call
; PTX: rsqrt.approx.f32
; PTX: lg2.approx.ftz.f32
; PTX: ex2.approx.ftz.f32
; PTX: rcp.approx.ftz.f32
; PTX: div.approx.ftz.f32
; MISSING: needs NVIDIA's libdevice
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
  store float %f, ptr %at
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
