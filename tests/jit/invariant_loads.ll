; Memory that the kernel only reads can still change, if the kernel synchronises with the outside.
; RUN: for step in 'fence acquire' 'fence release' 'load volatile i32, ptr %flag' \
; RUN:     'load atomic i32, ptr %flag acquire, align 4' \
; RUN:     'store atomic i32 1, ptr %flag release, align 4' \
; RUN:     'atomicrmw xchg ptr %flag, i32 1 acquire' 'atomicrmw add ptr %flag, i32 1 release' \
; RUN:     'cmpxchg ptr %flag, i32 0, i32 1 acquire monotonic' \
; RUN:     'cmpxchg ptr %flag, i32 0, i32 1 monotonic acquire'; do \
; RUN:   sed "s/^  ; STEP/$step/" %s > %t/step.ll; \
; RUN:   kiln-opt %t/step.ll --nd-range --target=ptx --pointer=0:0 --pointer=8:1 \
; RUN:     | FileCheck %s --check-prefix=FRESH || exit 1; \
; RUN: done
; RUN: for step in 'call void @__kiln_device_barrier()' 'atomicrmw add ptr %flag, i32 1 monotonic' \
; RUN:     'atomicrmw add ptr %local, i32 1 acq_rel'; do \
; RUN:   sed "s/^  ; STEP/$step/" %s > %t/step.ll; \
; RUN:   kiln-opt %t/step.ll --nd-range --target=ptx --pointer=0:0 --pointer=8:1 \
; RUN:     | FileCheck %s --check-prefix=CACHED || exit 1; \
; RUN: done
; FRESH: ld.global.u64
; CACHED: ld.global.nc.u64

declare void @__kiln_device_barrier()
declare ptr @__kiln_device_local_memory()
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %flag.at = getelementptr i8, ptr %closure, i64 8
  %flag = load ptr, ptr %flag.at
  %local = call ptr @__kiln_device_local_memory()
  ; STEP
  %value = load i64, ptr %data
  %out = getelementptr i64, ptr %flag, i64 1
  store i64 %value, ptr %out
  ret void
}
