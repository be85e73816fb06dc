; Invalid IR is reported after the stage that leaves it.
; RUN: not kiln-opt %s 2>&1 | FileCheck %s

; CHECK: link: it left invalid IR: Instruction does not dominate all uses

define void @kiln.entry(ptr %closure) {
  store i32 %late, ptr %closure
  %late = load i32, ptr %closure
  ret void
}
