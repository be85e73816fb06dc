; A loop with many accesses gets a volatile load, so that a driver does not analyse it.
; DEFINE: %{compile} = kiln-opt --target=spirv-cpu --processor=haswell
; RUN: awk '/^  .placeN/ { for (i = 0; i < 40; ++i) { line = $0; gsub("N", i, line); print line } } 1' %s > %t/many.ll
; RUN: %{compile} %t/many.ll --until=spirv-crowded-loops | FileCheck %s
; RUN: %{compile} %t/many.ll | spirv-val
; RUN: %{compile} %s --until=spirv-crowded-loops | FileCheck %s --check-prefix=FEW --implicit-check-not=volatile

; CHECK: load volatile i32, ptr %shield
; FEW: store i8
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr ptr, ptr %data, i64 %id
  %placeN = load ptr, ptr %own   store i8 1, ptr %placeN
  ret void
}

declare i64 @__kiln_device_global_id(i32)
