; What the code generator would take apart lane by lane has a vector form.
; RUN: split-file %s %t
; RUN: kiln-opt %t/pixels.ll --processor=haswell --until=cpu-simplify | FileCheck %s --check-prefix=PIXELS --implicit-check-not='load i8'
; RUN: kiln-opt %t/pairs.ll --processor=haswell --until=cpu-simplify | FileCheck %s --check-prefix=PAIRS
; RUN: kiln-opt %t/numbers.ll --processor=haswell --until=cpu-simplify | FileCheck %s --check-prefix=NUMBERS --implicit-check-not='{{call .*fpclass|fptosi|fcmp .*half}}'
; RUN: kiln-opt %t/lookup.ll --processor=znver3 | llvm-objdump -d - | FileCheck %s --check-prefix=LOOKUP --implicit-check-not=vgatherq
; RUN: kiln-opt %t/warps.ll --processor=haswell --small-indices --until=cpu-simplify | FileCheck %s --check-prefix=WARPS --implicit-check-not='load float'
; RUN: kiln-opt %t/grid.ll --processor=haswell --small-indices --until=cpu-simplify | FileCheck %s --check-prefix=GRID

; PIXELS: remarks: vectorised
; PIXELS: load <{{[0-9]+}} x i32>
; PAIRS: [[BOTH:%.*]] = load <[[LANES:[0-9]+]] x double>
; PAIRS: [[SQUARES:%.*]] = fmul <[[LANES]] x double> [[BOTH]], [[BOTH]]
; PAIRS: store <[[LANES]] x double> [[SQUARES]]
; NUMBERS-DAG: fdiv <{{[0-9]+}} x double>
; NUMBERS-DAG: fptrunc <{{[0-9]+}} x float> {{.*}} x half>
; LOOKUP: vgatherdps
; GRID: remarks: vectorised
; GRID: store <{{[0-9]+}} x float>
; A quotient by a multiple of the width needs no guess, so it keeps its shape through a loop.
; WARPS: remarks: vectorised
; WARPS: load <{{[0-9]+}} x float>

;--- pixels.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr [4 x i8], ptr %data, i64 %id
  %red = load i8, ptr %own
  %last = getelementptr i8, ptr %own, i64 3
  %alpha = load i8, ptr %last
  %product = mul i8 %red, %alpha
  %word = zext i8 %product to i32
  store i32 %word, ptr %own
  ret void
}
;--- pairs.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr <2 x double>, ptr %data, i64 %id
  %pair = load <2 x double>, ptr %own
  %squares = fmul <2 x double> %pair, %pair
  store <2 x double> %squares, ptr %own
  ret void
}
;--- numbers.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr double, ptr %data, i64 %id
  %real = load double, ptr %own
  %is_positive = call i1 @llvm.is.fpclass(double %real, i32 384)
  %short = fptrunc double %real to half
  %is_small = fcmp olt half %short, 0xH4400
  %is_both = and i1 %is_positive, %is_small
  %whole = fptosi double %real to i64
  %rest = urem i64 %id, %whole
  %result = select i1 %is_both, i64 %rest, i64 0
  store i64 %result, ptr %own
  ret void
}
;--- lookup.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr i32, ptr %data, i64 %id
  %index = load i32, ptr %own
  %is_valid = icmp sgt i32 %index, 0
  br i1 %is_valid, label %look, label %done
look:
  %wide = zext nneg i32 %index to i64
  %entry = getelementptr float, ptr %data, i64 %wide
  %found = load float, ptr %entry
  %root = call float @llvm.sqrt.f32(float %found)
  store float %root, ptr %own
  br label %done
done:
  ret void
}
;--- warps.ll
declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
start:
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr float, ptr %data, i64 %id
  store float 0.0, ptr %own
  fence acquire
  %warp = lshr i64 %id, 6
  %lane = and i64 %id, 63
  br label %loop
loop:
  %row = phi i64 [ %warp, %start ], [ %next, %loop ]
  %sum = phi float [ 0.0, %start ], [ %more, %loop ]
  %at = getelementptr [999 x float], ptr %data, i64 %row, i64 %lane
  %term = load float, ptr %at
  %more = fadd float %sum, %term
  %next = add i64 %row, 7
  %goes_on = icmp ult i64 %next, 1000
  br i1 %goes_on, label %loop, label %done
done:
  store float %more, ptr %own
  ret void
}
;--- grid.ll
declare i64 @__kiln_device_global_id(i32)
declare i64 @__kiln_device_global_size(i32)
define void @kiln.entry(ptr %closure) {
start:
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %step = call i64 @__kiln_device_global_size(i32 0)
  br label %loop
loop:
  %counter = phi i64 [ %id, %start ], [ %next, %loop ]
  %high = shl i64 %counter, 32
  %index = ashr exact i64 %high, 32
  %at = getelementptr float, ptr %data, i64 %index
  store float 1.0, ptr %at
  %next = add i64 %index, %step
  %low = trunc i64 %next to i32
  %goes_on = icmp slt i32 %low, 1000000
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}
