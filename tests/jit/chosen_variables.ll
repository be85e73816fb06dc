; Variables whose addresses are chosen between, also against another address, end up in registers.
; RUN: kiln-opt %s --target=ptx --until=signature | FileCheck %s
; CHECK: define void @kiln_kernel(
; CHECK-NOT: alloca
; CHECK: ret void

declare i64 @__kiln_device_global_id(i32)

define void @kiln.entry(ptr %closure) {
entry:
  %first = alloca [3 x i64]
  %second = alloca [3 x i64]
  %out = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr [3 x i64], ptr %out, i64 %id
  call void @llvm.memset.p0.i64(ptr %first, i8 1, i64 24, i1 false)
  call void @llvm.memset.p0.i64(ptr %second, i8 2, i64 24, i1 false)
  store i64 %id, ptr %second
  %is_odd = trunc i64 %id to i1
  %private = select i1 %is_odd, ptr %first, ptr %second
  %member = getelementptr i64, ptr %private, i64 1
  store i64 %id, ptr %member
  %is_early = icmp ult i64 %id, 5
  %chosen = select i1 %is_early, ptr %private, ptr %out
  call void @llvm.memmove.p0.p0.i64(ptr %own, ptr %chosen, i64 24, i1 false)
  ret void
}
