; Ten times the kernel gives no more than about ten times the code, and LLVM gets it in functions and
; blocks of bounded size. Each kernel repeats @step as often as a known capture says.
; RUN: split-file %s %t
; DEFINE: %{compile} = kiln-opt %t/kernel.ll --processor=haswell --nd-range --local=64 --until=cpu-blocks
; RUN: for step in ring records optional_barrier group_sum; do \
; RUN:   { %{compile} %t/$step.ll --known=0:1e000000; %{compile} %t/$step.ll --known=0:2c010000; } \
; RUN:     | awk -f %t/sizes.awk | FileCheck %s; \
; RUN: done

; CHECK: growth within 1.2 of the kernel's
; CHECK: functions below 6000
; CHECK: blocks below 1200

;--- sizes.awk
/^; remarks/ { ++kernel }
/^define/ { in_function = 0 }
/^define|^[^ ;]*:/ { in_block = 0 }
/^  / {
  ++total[kernel]
  if (++in_function > function_size) function_size = in_function
  if (++in_block > block_size) block_size = in_block
}
END {
  print "growth", (total[2] > 2 * total[1] && total[2] < 12 * total[1] ? "within 1.2 of the kernel's" : total[2] / total[1])
  print "functions", (function_size < 6000 ? "below 6000" : function_size)
  print "blocks", (block_size < 1200 ? "below 1200" : block_size)
}

;--- kernel.ll
declare i64 @__kiln_device_global_id(i32)
declare i64 @step(ptr, i64, i64, i64)
define void @kiln.entry(ptr %closure) {
entry:
  %count = load i32, ptr %closure
  %steps = zext i32 %count to i64
  %second = getelementptr ptr, ptr %closure, i64 1
  %data = load ptr, ptr %second
  %id = call i64 @__kiln_device_global_id(i32 0)
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = phi i64 [ %id, %entry ], [ %stepped, %loop ]
  %stepped = call i64 @step(ptr %data, i64 %id, i64 %k, i64 %value)
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %steps
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  %own = getelementptr i64, ptr %data, i64 %id
  store i64 %stepped, ptr %own
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.full"}

;--- ring.ll
define i64 @step(ptr %data, i64 %id, i64 %k, i64 %index) {
  %length = load i64, ptr %data
  %beyond = add i64 %index, 1
  %next = urem i64 %beyond, %length
  %element = getelementptr float, ptr %data, i64 %next
  store float 1.0, ptr %element
  ret i64 %next
}

;--- records.ll
define i64 @step(ptr %data, i64 %id, i64 %k, i64 %value) {
  %record = getelementptr [300 x i64], ptr %data, i64 %id, i64 %k
  %old = load i64, ptr %record
  %far = getelementptr i64, ptr %data, i64 %old
  store i64 %value, ptr %far
  %product = mul i64 %old, %value
  ret i64 %product
}

;--- optional_barrier.ll
declare void @__kiln_device_barrier()
define i64 @step(ptr %data, i64 %id, i64 %k, i64 %value) {
entry:
  %flag = getelementptr i8, ptr %data, i64 %k
  %is_wanted = load i1, ptr %flag
  br i1 %is_wanted, label %wait, label %done
wait:
  call void @__kiln_device_barrier()
  br label %done
done:
  %own = getelementptr i64, ptr %data, i64 %id
  %old = load i64, ptr %own
  %product = mul i64 %old, %value
  ret i64 %product
}

;--- group_sum.ll
declare void @__kiln_device_barrier()
declare ptr @__kiln_device_group_scratch(i64)
declare i64 @__kiln_device_sub_group_shuffle64(i64, i32)
define i64 @step(ptr %data, i64 %id, i64 %k, i64 %value) {
entry:
  %slot = call ptr @__kiln_device_group_scratch(i64 8)
  %lane = trunc i64 %id to i32
  %place = and i32 %lane, 7
  %other = xor i32 %place, 1
  %theirs = call i64 @__kiln_device_sub_group_shuffle64(i64 %value, i32 %other)
  %sum = add i64 %value, %theirs
  %is_first = icmp eq i32 %place, 0
  br i1 %is_first, label %write, label %read
write:
  store i64 %sum, ptr %slot
  br label %read
read:
  call void @__kiln_device_barrier()
  %total = load i64, ptr %slot
  call void @__kiln_device_barrier()
  %product = mul i64 %total, %id
  ret i64 %product
}
