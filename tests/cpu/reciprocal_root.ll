; With AVX-512, rsqrt refines an estimate, in vectors and for a value that all lanes share.
; RUN: kiln-opt %s --processor=skylake-avx512 > %t/kernel.o
; RUN: llvm-objdump -d %t/kernel.o | FileCheck %s --implicit-check-not='{{vsqrt|vdiv}}'
; CHECK-DAG: vrsqrt14pd %xmm
; CHECK-DAG: vrsqrt14ps {{.*}}%zmm
; RUN: kiln-opt %s --processor=haswell > %t/kernel.o
; RUN: llvm-objdump -d %t/kernel.o | FileCheck %s --check-prefix=AVX2
; AVX2: vsqrtps

define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %second = getelementptr i8, ptr %closure, i64 8
  %shared = load double, ptr %second
  %wide = call double @__kiln_math_rsqrt_f64(double %shared)
  %factor = fptrunc double %wide to float
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr float, ptr %data, i64 %id
  %value = load float, ptr %own
  %root = call float @__kiln_math_rsqrt_f32(float %value)
  %result = fmul float %root, %factor
  store float %result, ptr %own
  ret void
}

declare i64 @__kiln_device_global_id(i32)
declare float @__kiln_math_rsqrt_f32(float)
declare double @__kiln_math_rsqrt_f64(double)
