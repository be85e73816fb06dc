; A folded value decides branches and constants, and takes no operation away from a NaN.
; RUN: kiln-opt %s --processor=haswell --observed=8:00000040 --until=signature | FileCheck %s --check-prefix=TWO
; RUN: kiln-opt %s --processor=haswell --known=8:00000040 --until=signature | FileCheck %s --check-prefix=TWO
; RUN: kiln-opt %s --processor=haswell --observed=8:000080bf --until=signature | FileCheck %s --check-prefix=MINUS-ONE
; RUN: kiln-opt %s --processor=haswell --known=8:000080bf --until=signature | FileCheck %s --check-prefix=MINUS-ONE
; RUN: kiln-opt %s --target=ptx --known=8:00000080 | FileCheck %s --check-prefix=MINUS-ZERO

; MINUS-ZERO-COUNT-2: fma.rn.f32

; TWO-NOT: parameter: {{closure\+8|launch}}
; TWO: fmul float {{.*}}, 2.000000e+00
; TWO: store volatile float 0x3FF6A09E60000000
; TWO: @llvm.fma.f32(float 2.000000e+00, float 2.000000e+00,
; TWO: store volatile i1 true

; MINUS-ONE: parameter: launch
; MINUS-ONE: [[FACTOR:%.*]] = bitcast i32 {{.*}} to float
; MINUS-ONE: fmul float {{.*}}[[FACTOR]]
; MINUS-ONE: @llvm.sqrt.f32(float [[FACTOR]])
; MINUS-ONE: store volatile i1 false
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %factor.at = getelementptr i8, ptr %closure, i64 8
  %factor = load float, ptr %factor.at
  %x = load float, ptr %out
  %product = fmul float %x, %factor
  store volatile float %product, ptr %out
  %root = call float @llvm.sqrt.f32(float %factor)
  store volatile float %root, ptr %out
  %fused = call float @llvm.fmuladd.f32(float %factor, float %factor, float %x)
  store volatile float %fused, ptr %out
  %is_positive = fcmp ogt float %factor, 0.0
  store volatile i1 %is_positive, ptr %out
  %doubled = call float @llvm.fma.f32(float %factor, float 2.0, float %x)
  store volatile float %doubled, ptr %out
  ret void
}
