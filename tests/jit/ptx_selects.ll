; `min` and `max` order the two zeros, so they stand in for a comparison only where none can tie.
; RUN: kiln-opt %s --target=ptx | FileCheck %s --implicit-check-not=max.f32 --implicit-check-not=min.f64

; CHECK-DAG: selp.{{[bf]}}32
; CHECK-DAG: selp.{{[bf]}}64
; CHECK-DAG: min.f32

define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %x = load volatile float, ptr %data, !noundef !{}
  %is_above = fcmp ogt float %x, -0.0
  %greater = select i1 %is_above, float %x, float -0.0
  store volatile float %greater, ptr %data

  %wide = load volatile double, ptr %data
  %is_negative = fcmp olt double %wide, 0.0
  %lesser = select i1 %is_negative, double %wide, double 0.0
  store volatile double %lesser, ptr %data

  %pair = load volatile <2 x float>, ptr %data
  %are_above = fcmp ogt <2 x float> %pair, <float -0.0, float -0.0>
  %greaters = select <2 x i1> %are_above, <2 x float> %pair, <2 x float> <float -0.0, float -0.0>
  store volatile <2 x float> %greaters, ptr %data

  %is_small = fcmp olt float %x, 1.0
  %capped = select i1 %is_small, float %x, float 1.0
  store volatile float %capped, ptr %data
  ret void
}
