; LLVM 19 can turn a masked comparison of halves around, so AVX-512's instructions for them are not used.
; RUN: kiln-opt %s --processor=sapphirerapids > %t/kernel.o
; RUN: llvm-objdump -d %t/kernel.o | FileCheck %s --implicit-check-not='{{vcmp[a-z_]*[ps]h}}'
; CHECK: vcvtph2ps

define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr half, ptr %data, i64 %id
  %value = load half, ptr %own
  %is_above = fcmp ogt half %value, 0xH3C00
  %result = select i1 %is_above, half 0xH4400, half 0xH0000
  store half %result, ptr %own
  ret void
}

declare i64 @__kiln_device_global_id(i32)
