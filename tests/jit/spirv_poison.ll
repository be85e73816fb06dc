; Poison goes no further in SPIR-V than it did in LLVM.
; RUN: split-file %s %t
; RUN: kiln-opt %t/lanes.ll --target=spirv --until=spirv-freezes | FileCheck %s --check-prefix=LANES
; RUN: kiln-opt %t/frozen.ll --target=spirv --until=spirv-freezes | FileCheck %s --check-prefix=FROZEN
; RUN: kiln-opt %t/frozen.ll --target=spirv | spirv-val

; LANES: [[SUM:%.*]] = fadd float
; LANES: bitcast float [[SUM]] to i32
; LANES-NOT: poison
; LANES: ret void

; FROZEN: [[FITS:%.*]] = select i1 {{.*}}, float %{{.*}}, float 0.0
; FROZEN: [[WHOLE:%.*]] = fptoui float [[FITS]] to i32
; FROZEN: [[AMOUNT:%.*]] = and i32 %{{.*}}, 31
; FROZEN: shl i32 [[WHOLE]], [[AMOUNT]]
; FROZEN-NOT: freeze

;--- lanes.ll
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %all = load <4 x float>, ptr %out
  %some = shufflevector <4 x float> %all, <4 x float> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %sum = fadd <4 x float> %all, %some
  %words = bitcast <4 x float> %sum to <4 x i32>
  %first = shufflevector <4 x i32> %words, <4 x i32> poison, <4 x i32> zeroinitializer
  %signs = xor <4 x i32> %first, <i32 0, i32 -2147483648, i32 1, i32 2>
  store <4 x i32> %signs, ptr %out
  ret void
}
;--- frozen.ll
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %real = load float, ptr %out
  %at = getelementptr i32, ptr %out, i64 1
  %amount = load i32, ptr %at
  %whole = fptoui float %real to i32
  %shifted = shl nuw i32 %whole, %amount
  %frozen = freeze i32 %shifted
  store i32 %frozen, ptr %out
  ret void
}
