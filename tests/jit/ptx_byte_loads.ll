; No load is wider than its alignment. The addresses are opaque, so only `align` says what that is.
; RUN: kiln-opt %s --nd-range --target=ptx | FileCheck %s --implicit-check-not=ld.{{.*}}v4 --implicit-check-not=ld.{{.*}}v2

; CHECK-COUNT-16: ld.{{(global.)?}}u8
; CHECK: bar.sync
; CHECK-COUNT-4: ld.{{(global.)?}}u32
; CHECK: bar.sync
; CHECK-COUNT-4: ld.{{(global.)?}}u64
; CHECK: bar.sync
; CHECK-COUNT-4: ld.{{(global.)?}}u32
; CHECK: bar.sync
; CHECK: ld.{{(global.)?}}v4.u32

define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure

  %at1 = load volatile ptr, ptr %data
  %bytes = load <16 x i8>, ptr %at1, align 1
  store volatile <16 x i8> %bytes, ptr %data
  call void @__kiln_device_barrier()

  %at4 = load volatile ptr, ptr %data
  %words = load <16 x i8>, ptr %at4, align 4
  store volatile <16 x i8> %words, ptr %data
  call void @__kiln_device_barrier()

  %at8 = load volatile ptr, ptr %data
  %long = load <32 x i8>, ptr %at8, align 8
  store volatile <32 x i8> %long, ptr %data
  call void @__kiln_device_barrier()

  %other = load volatile ptr, ptr %data
  %integers = load <4 x i32>, ptr %other, align 4
  %recast = bitcast <4 x i32> %integers to <16 x i8>
  %doubled = add <16 x i8> %recast, %recast
  store volatile <16 x i8> %doubled, ptr %data
  call void @__kiln_device_barrier()

  %at16 = load volatile ptr, ptr %data
  %whole = load <16 x i8>, ptr %at16, align 16
  store volatile <16 x i8> %whole, ptr %data
  ret void
}

declare void @__kiln_device_barrier()
