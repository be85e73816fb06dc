; Every spelling of a maths function reaches the same normal form.
; RUN: kiln-opt %s --until=validate | FileCheck %s

; CHECK-LABEL: define void @kiln_kernel
; CHECK: call double @__kiln_math_exp_f64
; CHECK: call float @__kiln_math_exp_f32
; CHECK: call double @llvm.sqrt.f64
; CHECK: call double @__kiln_math_fmod_f64
; CHECK: call double @__kiln_math_pown_f64
; CHECK: call double @__kiln_math_atan2_f64
; CHECK: call double @__kiln_math_log_f64
; CHECK: call double @__kiln_math_sin_f64
; CHECK: call double @__kiln_math_cos_f64
; CHECK: @llvm.rint.f64
; CHECK: call float @__kiln_math_tanh_f32
; CHECK: fptrunc float {{.*}} to half
; CHECK: call float @__kiln_math_tanh_f32
; CHECK: memory(none)
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %x = load double, ptr %out
  %n = load i32, ptr %out
  %a = call double @exp(double %x)
  %narrow = fptrunc double %a to float
  %b = call float @llvm.exp.f32(float %narrow)
  %wide = fpext float %b to double
  %c = call double @sqrt(double %wide)
  %d = frem double %c, %x
  %e = call double @llvm.powi.f64.i32(double %d, i32 %n)
  %f = call double @__atan2_finite(double %e, double %x)
  %g = call double @apply(ptr @log, double %f)
  %second = getelementptr double, ptr %out, i64 1
  call void @sincos(double %g, ptr %out, ptr %second)
  %h = call i64 @lrint(double %g)
  %third = getelementptr i64, ptr %out, i64 2
  store i64 %h, ptr %third
  %fourth = getelementptr i64, ptr %out, i64 3
  %halves = load <2 x half>, ptr %fourth
  %i = call <2 x half> @llvm.tanh.v2f16(<2 x half> %halves)
  store <2 x half> %i, ptr %fourth
  ret void
}

define internal double @apply(ptr %function, double %x) {
  %y = call double %function(double %x)
  ret double %y
}

declare double @exp(double)
declare double @log(double)
declare double @sqrt(double)
declare double @__atan2_finite(double, double)
declare void @sincos(double, ptr, ptr)
declare i64 @lrint(double)
