; Every finding is reported, each with the chain of calls that leads to it.
; RUN: not kiln-opt %s 2>&1 | FileCheck %s
; RUN: not kiln-opt %s --known=0:00 --no-fp64 2>&1 | FileCheck %s --check-prefix=FP64
; CHECK: it calls 'missing()', which nothing defines for the device
; CHECK-NEXT: in inner
; CHECK-NEXT: in outer
; CHECK-NEXT: it also uses the variable 'counter'
; CHECK-NEXT: in outer
; FP64: it uses double, and the device lacks aspect::fp64

@counter = external global i32
declare void @_Z7missingv()
define internal void @_Z5innerv() {
  call void @_Z7missingv()
  ret void
}
define internal void @_Z5outerv() {
  call void @_Z5innerv()
  store i32 1, ptr @counter
  ret void
}
define void @kiln.entry(ptr %closure) {
  %at = getelementptr i8, ptr %closure, i64 8
  %out = load ptr, ptr %at
  %x = load double, ptr %out
  %y = fmul double %x, %x
  store double %y, ptr %out
  %flag = load i8, ptr %closure
  %wanted = icmp ne i8 %flag, 0
  br i1 %wanted, label %call, label %end
call:
  call void @_Z5outerv()
  br label %end
end:
  ret void
}
