; Odd integers, vectors, rare intrinsics, private arrays and tables all reach valid SPIR-V.
; RUN: kiln-opt %s --target=spirv --until=spirv-address-spaces > %t/legal.ll
; RUN: FileCheck %s < %t/legal.ll
; RUN: not grep -E '^  .*(\bi(24|33|128)\b|<[0-9]+ x )' %t/legal.ll
; RUN: kiln-opt %s --target=spirv | spirv-val
; CHECK: @kiln_table{{.*}} = internal addrspace(1) constant
; CHECK: define spir_kernel void @kiln_kernel(i64
; CHECK: alloca [400 x i8]
; CHECK: load {{.*}}, ptr addrspace(1)

@word = private constant [3 x i8] c"ab\00"
@table = private constant [2 x { ptr, i16 }] [{ ptr, i16 } { ptr @word, i16 1 }, { ptr, i16 } { ptr null, i16 2 }]
declare i64 @__kiln_device_global_id(i32)

define void @kiln.entry(ptr %closure) {
  %array = alloca [100 x i32]
  %out = load ptr, ptr %closure
  %i = call i64 @__kiln_device_global_id(i32 0)
  %at = getelementptr i128, ptr %out, i64 %i

  %wide = load i128, ptr %at
  %square = mul i128 %wide, %wide
  %quotient = udiv i128 %square, 1000000007
  %small = load i24, ptr %out
  %widened = sext i24 %small to i128
  %shifted = ashr i128 %quotient, %widened
  store i128 %shifted, ptr %at

  call void @llvm.memset.p0.i64(ptr %array, i8 0, i64 400, i1 false)
  %element = getelementptr i32, ptr %array, i64 %i
  %pair = load <2 x i16>, ptr %out
  %sum = call <2 x i16> @llvm.sadd.sat.v2i16(<2 x i16> %pair, <2 x i16> %pair)
  %joined = bitcast <2 x i16> %sum to i32
  %swapped = call i32 @llvm.bswap.i32(i32 %joined)
  store i32 %swapped, ptr %element
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %array, i64 %i, i1 false)

  %row = getelementptr { ptr, i16 }, ptr @table, i64 %i
  %text = load ptr, ptr %row
  %letter = load i8, ptr %text
  store i8 %letter, ptr %out
  ret void
}
