; Calls bind to the first unit that exports the function.
; RUN: split-file %s %t
; RUN: kiln-opt %t/kernel.ll %t/first.ll %t/second.ll --until=signature | FileCheck %s
; RUN: not kiln-opt %t/kernel.ll %t/mismatched.ll 2>&1 | FileCheck %s --check-prefix=MISMATCH
; CHECK: store i32 1, ptr
; CHECK-NOT: define
; MISMATCH: the declaration and the definition of 'value()' disagree

;--- kernel.ll
declare i32 @_Z5valuev()
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %value = call i32 @_Z5valuev()
  store i32 %value, ptr %out
  ret void
}
;--- first.ll
define i32 @kiln.export._Z5valuev() {
  ret i32 1
}
;--- second.ll
define i32 @kiln.export._Z5valuev() {
  ret i32 2
}
;--- mismatched.ll
define i64 @kiln.export._Z5valuev() {
  ret i64 3
}
