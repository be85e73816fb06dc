; Fixed loads become parameters or constants; a run-time index still reads the closure.
; RUN: split-file %s %t
; RUN: kiln-opt %t/fixed.ll --until=signature | FileCheck %s --check-prefix=PARAMETERS
; RUN: kiln-opt %t/fixed.ll --known=8:07000000 --until=signature | FileCheck %s --check-prefix=KNOWN
; RUN: kiln-opt %t/fixed.ll --observed=8:07000000 --until=signature | FileCheck %s --check-prefix=KNOWN
; RUN: kiln-opt %t/indexed.ll --target=ptx --nd-range --until=ptx-lower | FileCheck %s --check-prefix=BY-VALUE
; RUN: kiln-opt %t/indexed.ll --target=ptx --nd-range --closure-size=8000 --until=ptx-lower | FileCheck %s --check-prefix=SPILLED
; RUN: kiln-opt %t/written.ll --until=closure | FileCheck %s --check-prefix=WRITTEN

; PARAMETERS: parameter: closure+0
; PARAMETERS-NEXT: parameter: closure+8
; PARAMETERS: define void @kiln_kernel(ptr noundef %0, i32 noundef %1)
; KNOWN: define void @kiln_kernel(ptr noundef %0)
; KNOWN: store i32 14, ptr %0
; BY-VALUE: define void @kiln_kernel(i64 %0, i64 noundef %1, ptr byval({ [32 x i64] }) align 8 %2)
; SPILLED: define void @kiln_kernel(i64 %0, i64 noundef %1, i64 %2)
; WRITTEN: [[COPY:%.*]] = alloca [256 x i8]
; WRITTEN: store i32 1, ptr [[COPY]]

;--- fixed.ll
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %at = getelementptr i8, ptr %closure, i64 8
  %x = load i32, ptr %at
  %twice = add i32 %x, %x
  store i32 %twice, ptr %out
  ret void
}
;--- indexed.ll
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %at = getelementptr i8, ptr %closure, i64 8
  %i = load i64, ptr %at
  %element = getelementptr i32, ptr %closure, i64 %i
  %x = load i32, ptr %element
  store i32 %x, ptr %out
  ret void
}
;--- written.ll
define void @kiln.entry(ptr %closure) {
  store i32 1, ptr %closure
  ret void
}
