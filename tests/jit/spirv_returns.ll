; Threads meet at one barrier only where some of them may pass by one of CUDA's.
; RUN: split-file %s %t
; RUN: cat %t/head.ll %t/by_thread.ll %t/tail.ll > %t/thread.ll
; RUN: cat %t/head.ll %t/by_block.ll %t/tail.ll > %t/block.ll
; RUN: cat %t/head.ll %t/by_choice.ll %t/tail.ll > %t/choice.ll
; RUN: sed '/allow_early_returns/d' %t/thread.ll > %t/sycl.ll
; RUN: kiln-opt %t/thread.ll --nd-range --target=spirv --until=spirv-barriers | FileCheck %s --check-prefix=MEETS
; RUN: kiln-opt %t/choice.ll --nd-range --target=spirv --until=spirv-barriers | FileCheck %s --check-prefix=MEETS
; RUN: kiln-opt %t/block.ll --nd-range --target=spirv --until=spirv-barriers | FileCheck %s --check-prefix=PLAIN
; RUN: kiln-opt %t/sycl.ll --nd-range --target=spirv --until=spirv-barriers | FileCheck %s --check-prefix=PLAIN
; RUN: kiln-opt %t/thread.ll --nd-range --target=spirv | spirv-val

; MEETS: switch i32 {{.*}}, label %meet
; PLAIN: call void @__kiln_device_barrier
; PLAIN-NOT: meet:

;--- head.ll
declare i64 @__kiln_device_local_id(i32)
declare i64 @__kiln_device_group_id(i32)
declare void @__kiln_device_barrier()
declare void @__kiln_device_allow_early_returns()
define void @kiln.entry(ptr %closure) {
start:
  %data = load ptr, ptr %closure
  %thread = call i64 @__kiln_device_local_id(i32 0)
  %block = call i64 @__kiln_device_group_id(i32 0)
;--- by_thread.ll
  %stays = icmp ult i64 %thread, 5
;--- by_block.ll
  %stays = icmp ult i64 %block, 5
;--- by_choice.ll
  %is_low = icmp ult i64 %thread, 5
  br i1 %is_low, label %low, label %chosen
low:
  store i64 0, ptr %data
  %other = getelementptr i64, ptr %data, i64 %block
  %read = load i64, ptr %other
  br label %chosen
chosen:
  %limit = phi i64 [ %read, %low ], [ %block, %start ]
  %stays = icmp ult i64 %limit, 5
;--- tail.ll
  br i1 %stays, label %work, label %end
work:
  %own = getelementptr i64, ptr %data, i64 %thread
  store i64 1, ptr %own
  call void @__kiln_device_allow_early_returns()
  call void @__kiln_device_barrier()
  store i64 2, ptr %own
  br label %end
end:
  ret void
}
