; What the source promises about one thread holds between its accesses, and says nothing about a
; barrier, a collective, a fence or an atomic operation.
; RUN: split-file %s %t
; RUN: for wait in 'call void @__kiln_device_barrier()' \
; RUN:     'call void @__kiln_device_sub_group_barrier()' \
; RUN:     'call i32 @__kiln_device_sub_group_shuffle32(i32 1, i32 0)' \
; RUN:     'call i64 @__kiln_device_sub_group_ballot(i1 true)' \
; RUN:     'fence acquire' 'fence syncscope("singlethread") acquire' \
; RUN:     'load atomic i32, ptr %flag acquire, align 4' \
; RUN:     'atomicrmw or ptr %flag, i32 1 acquire' \
; RUN:     'cmpxchg ptr %flag, i32 0, i32 1 acquire monotonic' \
; RUN:     'cmpxchg ptr %flag, i32 0, i32 1 monotonic acquire'; do \
; RUN:   sed "s/WAIT/$wait/" %t/restrict.ll > %t/waits.ll; \
; RUN:   kiln-opt %t/waits.ll --nd-range --until=signature | FileCheck %s --check-prefix=AGAIN || exit 1; \
; RUN: done
; RUN: sed 's/WAIT/store i32 1, ptr %flag/' %t/restrict.ll > %t/stores.ll
; RUN: kiln-opt %t/stores.ll --nd-range --until=signature | FileCheck %s --check-prefix=ONCE
; RUN: kiln-opt %t/pure.ll --nd-range --until=signature | FileCheck %s --check-prefix=PURE
; RUN: kiln-opt %t/unset.ll --nd-range --until=signature | FileCheck %s --check-prefix=UNSET

; AGAIN-COUNT-2: load i32, ptr %0
; ONCE: load i32, ptr %0
; ONCE-NOT: load
; PURE-COUNT-2: call void @__kiln_device_barrier
; UNSET: br i1
; UNSET: store i32 7

;--- restrict.ll
declare void @__kiln_device_barrier()
declare void @__kiln_device_sub_group_barrier()
declare i32 @__kiln_device_sub_group_shuffle32(i32, i32)
declare i64 @__kiln_device_sub_group_ballot(i1)
define internal void @wait(ptr %flag) {
  WAIT
  ret void
}
define internal i32 @change(ptr noalias %data, ptr %flag) {
  %before = load i32, ptr %data
  call void @wait(ptr %flag)
  %after = load i32, ptr %data
  %product = mul i32 %after, %before
  ret i32 %product
}
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %flag.at = getelementptr i8, ptr %closure, i64 8
  %flag = load ptr, ptr %flag.at
  %result = call i32 @change(ptr %data, ptr %flag)
  store i32 %result, ptr %flag
  ret void
}
;--- pure.ll
declare void @__kiln_device_barrier()
define internal i32 @published(ptr %data) memory(read) nounwind willreturn {
  call void @__kiln_device_barrier()
  %value = load i32, ptr %data
  ret i32 %value
}
define internal i32 @twice(ptr %function, ptr %data) {
  %first = call i32 %function(ptr %data) memory(read) nounwind willreturn
  %second = call i32 %function(ptr %data) memory(read) nounwind willreturn
  %sum = add i32 %first, %second
  ret i32 %sum
}
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %sum = call i32 @twice(ptr @published, ptr %data)
  store i32 %sum, ptr %data
  ret void
}
;--- unset.ll
declare i64 @__kiln_device_local_id(i32)
declare i32 @__kiln_device_sub_group_shuffle32(i32 noundef, i32 noundef)
define void @kiln.entry(ptr %closure) {
start:
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_local_id(i32 0)
  %leads = icmp eq i64 %id, 0
  br i1 %leads, label %leader, label %all
leader:
  %ticket = load i32, ptr %data
  store i32 7, ptr %data
  br label %all
all:
  %own = phi i32 [%ticket, %leader], [undef, %start]
  %shared = call i32 @__kiln_device_sub_group_shuffle32(i32 noundef %own, i32 noundef 0)
  %at = getelementptr i32, ptr %data, i64 1
  store i32 %shared, ptr %at
  ret void
}
