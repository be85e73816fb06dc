; A Boolean that LLVM uses as a number becomes a byte first, with the sign that the use gives it.
; RUN: kiln-opt %s --target=spirv --until=spirv-booleans | FileCheck %s
; RUN: kiln-opt %s --target=spirv | spirv-val

; CHECK: [[MINUS:%.*]] = sext i1 %{{.*}} to i8
; CHECK-NEXT: sitofp i8 [[MINUS]] to float
; CHECK: [[PLUS:%.*]] = zext i1 %{{.*}} to i8
; CHECK-NEXT: uitofp i8 [[PLUS]] to float
; CHECK: [[WHOLE:%.*]] = fptosi float %{{.*}} to i8
; CHECK-NEXT: [[BIT:%.*]] = and i8 [[WHOLE]], 1
; CHECK-NEXT: [[TRUTH:%.*]] = icmp ne i8 [[BIT]], 0
; CHECK: [[BYTE:%.*]] = zext i1 [[TRUTH]] to i8
; CHECK-NEXT: store volatile i8 [[BYTE]]
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %number = load volatile float, ptr %out
  %is_small = fcmp olt float %number, 1.0
  %signed = sitofp i1 %is_small to float
  store volatile float %signed, ptr %out
  %unsigned = uitofp i1 %is_small to float
  store volatile float %unsigned, ptr %out
  %truth = fptosi float %number to i1
  store volatile i1 %truth, ptr %out
  ret void
}
