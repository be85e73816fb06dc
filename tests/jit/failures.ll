; A failure stores a number and returns. Its text stays on the host, and a dead site costs nothing.
; RUN: kiln-opt %s --nd-range --until=signature | FileCheck %s
; RUN: kiln-opt %s --nd-range --known=0:01 --until=signature | FileCheck %s --check-prefix=DEAD
; RUN: kiln-opt %s --nd-range --target=spirv --until=spirv-barriers | FileCheck %s --check-prefix=TOGETHER
; RUN: kiln-opt %s --nd-range --target=spirv | spirv-val
; CHECK: site: assertion 'ok' failed at a.cpp:7, in f
; CHECK-NOT: a.cpp
; CHECK: cmpxchg
; DEAD-NOT: site:
; DEAD-NOT: cmpxchg
; TOGETHER: meet:
; TOGETHER: switch
; TOGETHER: ret void
; TOGETHER-NOT: ret void

@condition = private constant [3 x i8] c"ok\00"
@file = private constant [6 x i8] c"a.cpp\00"
@function = private constant [2 x i8] c"f\00"
declare void @__assert_fail(ptr, ptr, i32, ptr)
declare void @__kiln_device_barrier()
define void @kiln.entry(ptr %closure) {
  %flag = load i8, ptr %closure
  %ok = icmp ne i8 %flag, 0
  br i1 %ok, label %fine, label %bad
bad:
  call void @__assert_fail(ptr @condition, ptr @file, i32 7, ptr @function)
  unreachable
fine:
  call void @__kiln_device_barrier()
  ret void
}
