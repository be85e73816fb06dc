; A known group size and unused axes are constants, and a range is guarded unless its groups are whole.
; RUN: kiln-opt %s --nd-range --local=64 --until=signature | FileCheck %s --check-prefix=KNOWN
; RUN: kiln-opt %s --nd-range --until=signature | FileCheck %s --check-prefix=UNKNOWN
; RUN: kiln-opt %s --target=ptx --local=256 --small-indices | FileCheck %s --check-prefix=GUARDED
; RUN: kiln-opt %s --target=ptx --local=256 --whole-groups | FileCheck %s --check-prefix=WHOLE
; RUN: kiln-opt %s --target=ptx --dimensions=2 --linear-groups | FileCheck %s --check-prefix=LINEAR
; KNOWN: store i64 65,
; UNKNOWN: parameter: launch+48
; GUARDED: .reqntid 256, 1, 1
; GUARDED: setp
; WHOLE-NOT: setp
; WHOLE: st.global
; LINEAR-NOT: %ctaid.y
; LINEAR: rem.u

declare i64 @__kiln_device_global_id(i32)
declare i64 @__kiln_device_local_size(i32)
declare i64 @__kiln_device_global_size(i32)
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %i = call i64 @__kiln_device_global_id(i32 0)
  %size = call i64 @__kiln_device_local_size(i32 0)
  %depth = call i64 @__kiln_device_global_size(i32 2)
  %sum = add i64 %size, %depth
  %at = getelementptr i64, ptr %out, i64 %i
  store i64 %sum, ptr %at
  ret void
}
