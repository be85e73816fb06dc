; A product passes to the next kernel's sum in a register, and is not contracted with it.
; RUN: split-file %s %t && cd %t
; RUN: kiln-opt product.ll sum.ll --fuse=512:0 --pointer=0:0 --target=ptx --small-indices --local=256 --whole-groups \
; RUN:   | FileCheck %s --implicit-check-not=fma --implicit-check-not=ld.global --implicit-check-not=st.global
; CHECK: ld.global.f32
; CHECK: mul{{(.rn)?}}.f32
; CHECK: add.s32
; CHECK: add{{(.rn)?}}.f32
; CHECK: st.global.f32

;--- product.ll
declare i64 @__kiln_device_global_id(i32)

define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr float, ptr %data, i64 %id
  %value = load float, ptr %own
  %product = fmul contract float %value, %value
  store float %product, ptr %own
  ret void
}

;--- sum.ll
declare i64 @__kiln_device_global_id(i32)

define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr float, ptr %data, i64 %id
  %value = load float, ptr %own
  %sum = fadd contract float %value, 3.0
  store float %sum, ptr %own
  ret void
}
