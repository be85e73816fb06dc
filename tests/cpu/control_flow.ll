; Uniform loops stay loops, divergent ones run under masks, and barriers become loops over a group.
; RUN: split-file %s %t
; RUN: kiln-opt %t/uniform.ll --processor=haswell --nd-range --local=64 --until=cpu-simplify | FileCheck %s --check-prefix=UNIFORM
; RUN: kiln-opt %t/divergent.ll --processor=haswell --nd-range --local=64 --until=cpu-simplify | FileCheck %s --check-prefix=DIVERGENT
; RUN: kiln-opt %t/divergent.ll --processor=haswell --nd-range --local=64 --until=cpu-masks | FileCheck %s --check-prefix=WIDENED
; RUN: kiln-opt %t/divergent.ll --processor=skylake-avx512 --nd-range --local=64 --until=cpu-masks | FileCheck %s --check-prefix=REGISTERS
; RUN: kiln-opt %t/barrier.ll --processor=haswell --nd-range --local=64 --until=cpu-simplify | FileCheck %s --check-prefix=BARRIER
; RUN: kiln-opt %t/private.ll --processor=haswell --nd-range --local=64 --until=cpu-simplify | FileCheck %s --check-prefix=PRIVATE

; UNIFORM-NOT: x i1>
; UNIFORM: phi <32 x float>
; UNIFORM-NOT: x i1>
; DIVERGENT: phi <16 x i1>
; DIVERGENT: call i1 @llvm.vector.reduce.or.v16i1
; WIDENED-NOT: phi <16 x i1>
; WIDENED: phi <16 x i32>
; WIDENED-NOT: phi <16 x i1>
; REGISTERS: phi <32 x i1>
; Of the three values that cross the barrier, only the item's own takes private memory: 4 bytes.
; BARRIER: remarks: vectorised, 32, 32 lanes
; BARRIER: @kiln_layout = constant [8 x i64] [i64 1, i64 0, i64 1, i64 2, i64 1, i64 1, i64 0, i64 4]
; BARRIER-NOT: call void @__kiln_device_barrier
; PRIVATE-NOT: alloca
; PRIVATE: store <{{[0-9]+}} x i32>
; PRIVATE: load <{{[0-9]+}} x i32>

;--- uniform.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
entry:
  %data = load ptr, ptr %closure
  %second = getelementptr ptr, ptr %closure, i64 1
  %count = load i32, ptr %second
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr float, ptr %data, i64 %id
  %first = load float, ptr %own
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %x = phi float [%first, %entry], [%square, %loop]
  %square = fmul float %x, %x
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  store float %square, ptr %own
  ret void
}
;--- divergent.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
entry:
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr float, ptr %data, i64 %id
  %first = load float, ptr %own
  br label %loop
loop:
  %x = phi float [%first, %entry], [%square, %loop]
  %square = fmul float %x, %x
  %again = fcmp olt float %square, 1000.0
  br i1 %again, label %loop, label %done
done:
  store float %square, ptr %own
  ret void
}
;--- barrier.ll
declare i64 @__kiln_device_global_id(i32)
declare void @__kiln_device_barrier() convergent nounwind
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr float, ptr %data, i64 %id
  %mine = load float, ptr %own
  %common = load float, ptr %data
  call void @__kiln_device_barrier()
  %sum = fadd float %mine, %common
  store float %sum, ptr %own
  ret void
}
;--- private.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
  %array = alloca [100 x i32]
  %data = load ptr, ptr %closure
  %second = getelementptr ptr, ptr %closure, i64 1
  %index = load i64, ptr %second
  %id = call i64 @__kiln_device_global_id(i32 0)
  %int = trunc i64 %id to i32
  %element = getelementptr i32, ptr %array, i64 %index
  store i32 %int, ptr %element
  %value = load i32, ptr %array
  %own = getelementptr i32, ptr %data, i64 %id
  store i32 %value, ptr %own
  ret void
}
