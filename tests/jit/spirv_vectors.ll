; For a CPU's driver, the vector code is cut into what SPIR-V has, and runs in groups of one.
; RUN: kiln-opt %s --target=spirv-cpu --processor=skylake-avx512 --until=spirv-vectors | grep -Ev '^declare| alloca ' > %t/split.ll
; RUN: FileCheck %s --implicit-check-not='{{<(32|64) x|x ptr>|llvm.masked|llvm.vector.reduce}}' < %t/split.ll
; RUN: kiln-opt %s --target=spirv-cpu --processor=skylake-avx512 | spirv-val
; RUN: kiln-opt %s --target=spirv-cpu --processor=haswell | spirv-val

; CHECK: define spir_kernel void @kiln_kernel({{.*}} !reqd_work_group_size [[ONE:![0-9]+]]
; CHECK: fmul <16 x float>
; CHECK: [[ONE]] = !{i32 1, i32 1, i32 1}
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr float, ptr %data, i64 %id
  %value = load float, ptr %own
  %square = fmul float %value, %value
  %is_large = fcmp ogt float %square, 4.0
  br i1 %is_large, label %gather, label %done
gather:
  %index = fptoui float %value to i64
  %other = getelementptr float, ptr %data, i64 %index
  %found = load float, ptr %other
  store float %found, ptr %own
  br label %done
done:
  ret void
}

declare i64 @__kiln_device_global_id(i32)
