; Each shape of address gets its own kind of vector access.
; RUN: split-file %s %t
; RUN: kiln-opt %t/copy.ll --processor=haswell --small-indices --until=cpu-simplify | FileCheck %s --check-prefix=AVX2
; RUN: kiln-opt %t/copy.ll --processor=nehalem --small-indices --until=cpu-simplify | FileCheck %s --check-prefix=SSE4
; RUN: kiln-opt %t/copy.ll --processor=skylake-avx512 --small-indices --until=cpu-simplify | FileCheck %s --check-prefix=AVX512
; RUN: kiln-opt %t/copy.ll --scalar --until=cpu-simplify | FileCheck %s --check-prefix=SCALAR
; RUN: kiln-opt %t/remainder.ll --processor=haswell --until=cpu-simplify | FileCheck %s --check-prefix=REMAINDER
; RUN: kiln-opt %t/members.ll --processor=haswell --until=cpu-simplify | FileCheck %s --check-prefix=MEMBERS
; RUN: kiln-opt %t/columns.ll --processor=haswell --dimensions=2 --until=cpu-simplify | FileCheck %s --check-prefix=COLUMNS
; RUN: kiln-opt %t/counter.ll --processor=haswell --until=cpu-simplify | FileCheck %s --check-prefix=COUNTER
; RUN: kiln-opt %t/taps.ll --processor=haswell --until=cpu-sink-loads | FileCheck %s --check-prefix=TAPS
; RUN: kiln-opt %t/search.ll --processor=haswell --until=cpu-simplify | FileCheck %s --check-prefix=SEARCH
; RUN: kiln-opt %t/sevenths.ll --processor=haswell --small-indices --until=cpu-simplify | FileCheck %s --check-prefix=SEVENTHS
; RUN: kiln-opt %t/blocks.ll --processor=haswell --nd-range --local=64 --until=cpu-simplify | FileCheck %s --check-prefix=BLOCKS --implicit-check-not='load float'

; AVX2: remarks: vectorised, 32 lanes
; AVX2-DAG: load <32 x float>
; AVX2-DAG: store <32 x float> {{.*}} !nontemporal
; AVX2-DAG: @llvm.masked.load.v8f32
; AVX2-DAG: @llvm.masked.store.v8f32
; AVX2-DAG: @llvm.x86.sse.sfence
; SSE4: remarks: vectorised, 16 lanes
; SSE4-NOT: @llvm.masked
; AVX512: remarks: vectorised, 64 lanes
; AVX512: @llvm.masked.store.v16f32
; SCALAR: remarks: scalar: vectorisation is turned off
; SCALAR-NOT: x float>
; REMAINDER: urem i64
; REMAINDER: load <32 x float>
; MEMBERS: remarks: vectorised
; MEMBERS: load <16 x float>
; MEMBERS: shufflevector
; COLUMNS: remarks: vectorised, 32 lanes along axis 1
; COLUMNS: store <32 x float>
; COUNTER: [[SUM:%.*]] = call i32 @llvm.vector.reduce.add
; COUNTER-NEXT: atomicrmw add ptr {{.*}}, i32 [[SUM]]
; A value is loaded where it is needed, so that a long filter holds few at a time.
; TAPS: %early{{.*}} = load
; TAPS-NEXT: fmul
; TAPS-NEXT: %late{{.*}} = load
; TAPS-NEXT: fadd
; A search is all gathers, and still gains from lanes. Its maximum is written only if it is new.
; SEARCH: remarks: vectorised
; SEARCH: load atomic i64
; SEARCH: br i1
; SEARCH: atomicrmw umax
; A division that gives only data makes no rows, so the stores may still bypass the caches.
; SEVENTHS: store <{{[0-9]+}} x i32> {{.*}} !nontemporal
; An `int` index that starts at a multiple of the width cannot wrap in a bundle, so needs no test.
; BLOCKS: load <{{[0-9]+}} x float>

;--- copy.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %second = getelementptr ptr, ptr %closure, i64 1
  %in = load ptr, ptr %second
  %id = call i64 @__kiln_device_global_id(i32 0)
  %int = trunc i64 %id to i32
  %from = getelementptr float, ptr %in, i32 %int
  %value = load float, ptr %from
  %to = getelementptr float, ptr %out, i64 %id
  store float %value, ptr %to
  ret void
}
;--- remainder.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %second = getelementptr ptr, ptr %closure, i64 1
  %period = load i64, ptr %second
  %id = call i64 @__kiln_device_global_id(i32 0)
  %index = urem i64 %id, %period
  %from = getelementptr float, ptr %data, i64 %index
  %value = load float, ptr %from
  %to = getelementptr float, ptr %data, i64 %id
  store float %value, ptr %to
  ret void
}
;--- members.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %real = getelementptr {float, float}, ptr %data, i64 %id, i32 0
  %imaginary = getelementptr {float, float}, ptr %data, i64 %id, i32 1
  %a = load float, ptr %real
  %b = load float, ptr %imaginary
  %ratio = fdiv float %a, %b
  store float %ratio, ptr %real
  store float %a, ptr %imaginary
  ret void
}
;--- columns.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %fast = call i64 @__kiln_device_global_id(i32 0)
  %slow = call i64 @__kiln_device_global_id(i32 1)
  %to = getelementptr [1000 x float], ptr %out, i64 %fast, i64 %slow
  store float 1.0, ptr %to
  ret void
}
;--- counter.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %from = getelementptr i32, ptr %data, i64 %id
  %value = load i32, ptr %from
  atomicrmw add ptr %data, i32 %value monotonic
  ret void
}
;--- taps.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %second = getelementptr ptr, ptr %closure, i64 1
  %in = load ptr, ptr %second
  %id = call i64 @__kiln_device_global_id(i32 0)
  %left = getelementptr float, ptr %in, i64 %id
  %right = getelementptr float, ptr %left, i64 1
  %late = load float, ptr %right, !invariant.load !{}
  %early = load float, ptr %left, !invariant.load !{}
  %product = fmul float %early, 3.0
  %sum = fadd float %product, %late
  %to = getelementptr float, ptr %out, i64 %id
  store float %sum, ptr %to
  ret void
}
;--- search.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
entry:
  %out = load ptr, ptr %closure
  %second = getelementptr ptr, ptr %closure, i64 1
  %parents = load ptr, ptr %second
  %id = call i64 @__kiln_device_global_id(i32 0)
  br label %loop
loop:
  %node = phi i64 [ %id, %entry ], [ %parent, %loop ]
  %from = getelementptr i64, ptr %parents, i64 %node
  %parent = load i64, ptr %from
  %is_root = icmp eq i64 %parent, %node
  br i1 %is_root, label %done, label %loop
done:
  %old = atomicrmw umax ptr %out, i64 %node monotonic
  ret void
}
;--- sevenths.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %int = trunc i64 %id to i32
  %day = urem i32 %int, 7
  %to = getelementptr i32, ptr %out, i64 %id
  store i32 %day, ptr %to
  ret void
}
;--- blocks.ll
declare i64 @__kiln_device_local_id(i32)
declare i64 @__kiln_device_group_id(i32)
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %second = getelementptr ptr, ptr %closure, i64 1
  %flag = load ptr, ptr %second
  store float 1.0, ptr %flag
  %own = call i64 @__kiln_device_local_id(i32 0)
  %group = call i64 @__kiln_device_group_id(i32 0)
  %start = mul i64 %group, 512
  %wide = add i64 %start, %own
  %int = trunc i64 %wide to i32
  %at = getelementptr float, ptr %data, i32 %int
  %value = load float, ptr %at
  %square = fmul float %value, %value
  store float %square, ptr %at
  ret void
}
