; PoCL gets the host's own vector code, behind a kernel for groups of one.
; RUN: kiln-opt %s --target=bitcode --processor=skylake-avx512 | llvm-dis | FileCheck %s

; CHECK: define internal void @entry({{.*}} [[OWN:#[0-9]+]]
; CHECK: @llvm.masked.gather
; CHECK: call spir_func float @_Z6lgammaf
; CHECK: @llvm.masked.store
; CHECK: define spir_kernel void @kiln_kernel({{.*}} !reqd_work_group_size
; CHECK: call void @entry
; CHECK: attributes [[OWN]] = { noinline {{.*}}"target-cpu"="skylake-avx512"
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr float, ptr %data, i64 %id
  %value = load float, ptr %own
  %is_large = fcmp ogt float %value, 4.0
  br i1 %is_large, label %gather, label %done
gather:
  %index = fptoui float %value to i64
  %other = getelementptr float, ptr %data, i64 %index
  %found = load float, ptr %other
  %result = call float @lgammaf(float %found)
  store float %result, ptr %own
  br label %done
done:
  ret void
}

declare i64 @__kiln_device_global_id(i32)
declare float @lgammaf(float)
