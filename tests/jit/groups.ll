; Barriers, sub-groups, local memory and ordered atomics, on both OpenCL targets.
; RUN: kiln-opt %s --nd-range --local=64 --target=ptx | FileCheck %s --check-prefix=PTX
; RUN: kiln-opt %s --nd-range --local=64 --target=spirv > %t/kernel.spv
; RUN: spirv-val %t/kernel.spv
; RUN: spirv-dis %t/kernel.spv | FileCheck %s --check-prefix=SPIRV
; PTX: .entry kiln_kernel(
; PTX: .ptr .shared .align 128
; PTX: st.shared
; PTX: bar.sync
; PTX: shfl.sync.idx
; PTX: fence.acq_rel.gpu
; PTX-NEXT: //
; PTX: atom.global.add.f32
; PTX: fence.acq_rel.gpu
; SPIRV: OpExecutionMode {{.*}} LocalSize 64 1 1
; SPIRV: OpControlBarrier
; SPIRV: OpAtomicCompareExchange

declare ptr @__kiln_device_local_memory()
declare i64 @__kiln_device_local_id(i32)
declare void @__kiln_device_barrier()
declare i32 @__kiln_device_sub_group_shuffle32(i32, i32)
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %local = call ptr @__kiln_device_local_memory()
  %i = call i64 @__kiln_device_local_id(i32 0)
  %mine = getelementptr i32, ptr %local, i64 %i
  store i32 1, ptr %mine
  call void @__kiln_device_barrier()
  %first = load i32, ptr %local
  %shuffled = call i32 @__kiln_device_sub_group_shuffle32(i32 %first, i32 0)
  %value = uitofp i32 %shuffled to float
  %old = atomicrmw fadd ptr %out, float %value acq_rel
  ret void
}
