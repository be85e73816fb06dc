; Only loops in which a work-item may wait for another cost a kernel its vectors.
; RUN: split-file %s %t
; DEFINE: %{compile} = kiln-opt %t/kernel.ll --processor=haswell --until=cpu-simplify
; RUN: %{compile} %t/lock.ll | FileCheck %s --check-prefix=WAITS
; RUN: %{compile} %t/semaphore.ll | FileCheck %s --check-prefix=WAITS
; RUN: %{compile} %t/lock.ll --nd-range --local=64 | FileCheck %s --check-prefix=GROUP
; RUN: %{compile} %t/retry.ll | FileCheck %s --check-prefix=VECTORS
; RUN: %{compile} %t/queue.ll | FileCheck %s --check-prefix=VECTORS
; RUN: %{compile} %t/counted.ll | FileCheck %s --check-prefix=VECTORS

; WAITS: remarks: scalar: its work-items may wait for each other through atomics
; GROUP: remarks: vectorised, {{[0-9]+}}, 1 lanes
; VECTORS-NOT: may wait

;--- kernel.ll
declare i64 @__kiln_device_global_id(i32)
declare void @work(ptr)
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr float, ptr %data, i64 %id
  %value = load float, ptr %own
  %third = fdiv float %value, 3.0
  store float %third, ptr %own
  call void @work(ptr %data)
  %released = cmpxchg ptr %data, i32 1, i32 0 release monotonic
  ret void
}

;--- lock.ll
define void @work(ptr %word) {
entry:
  br label %loop
loop:
  %outcome = cmpxchg ptr %word, i32 0, i32 1 acquire monotonic
  %taken = extractvalue {i32, i1} %outcome, 1
  br i1 %taken, label %done, label %loop
done:
  ret void
}

;--- semaphore.ll
define void @work(ptr %word) {
entry:
  br label %loop
loop:
  %users = atomicrmw add ptr %word, i32 1 acquire
  %has_room = icmp slt i32 %users, 4
  br i1 %has_room, label %done, label %undo
undo:
  %undone = atomicrmw sub ptr %word, i32 1 monotonic
  br label %loop
done:
  ret void
}

;--- retry.ll
define void @work(ptr %word) {
entry:
  br label %loop
loop:
  %expected = phi i32 [ 0, %entry ], [ %seen, %loop ]
  %tripled = mul i32 %expected, 3
  %outcome = cmpxchg ptr %word, i32 %expected, i32 %tripled monotonic monotonic
  %seen = extractvalue {i32, i1} %outcome, 0
  %stored = extractvalue {i32, i1} %outcome, 1
  br i1 %stored, label %done, label %loop
done:
  ret void
}

;--- queue.ll
define void @work(ptr %word) {
entry:
  br label %loop
loop:
  %task = atomicrmw add ptr %word, i32 1 monotonic
  %exists = icmp slt i32 %task, 1000
  br i1 %exists, label %run, label %done
run:
  %result = getelementptr i32, ptr %word, i32 %task
  store i32 7, ptr %result
  br label %loop
done:
  ret void
}

;--- counted.ll
define void @work(ptr %word) {
entry:
  br label %loop
loop:
  %step = phi i32 [ 0, %entry ], [ %next, %loop ]
  %before = atomicrmw xchg ptr %word, i32 %step acq_rel
  %result = getelementptr i32, ptr %word, i32 %before
  store i32 7, ptr %result
  %next = add i32 %step, 1
  %more = icmp slt i32 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}
