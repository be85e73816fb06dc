; An atomic update whose result is unused does not wait for it, unless it may acquire.
; RUN: split-file %s %t
; RUN: kiln-opt %t/plain.ll --target=ptx | FileCheck %s
; RUN: kiln-opt %t/fenced.ll --target=ptx | FileCheck %s --check-prefix=FENCED

; CHECK: red.global.add.f32
; CHECK: red.global.max.s64
; CHECK: mov.b32 {{.*}}, -5;
; CHECK: red.global.add.u32
; CHECK: atom.global.or.b32
; CHECK: atom.global.xor.b32
; FENCED: atom.global.add.u32

;--- plain.ll
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %sum = atomicrmw fadd ptr %data, float 1.0 monotonic
  %most = atomicrmw max ptr %data, i64 3 release
  %rest = atomicrmw sub ptr %data, i32 5 monotonic
  %acquired = atomicrmw or ptr %data, i32 2 acquire
  %used = atomicrmw xor ptr %data, i32 6 monotonic
  store i32 %used, ptr %data
  ret void
}

;--- fenced.ll
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %count = atomicrmw add ptr %data, i32 1 monotonic
  fence acquire
  ret void
}
