; From sm_90 a CUDA kernel waits for the one before it, and a branch keeps its loads below that.
; RUN: kiln-opt %s --target=cuda | FileCheck %s
; RUN: kiln-opt %s --target=ptx | not grep griddepcontrol

; CHECK-NOT: ld.
; CHECK: griddepcontrol.wait;
; CHECK-NOT: ld.
; CHECK: exit;
; CHECK: ld.global

define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %value = load i32, ptr %data
  %next = add i32 %value, 1
  store i32 %next, ptr %data
  ret void
}
