; A Boolean that LLVM uses as a number becomes a byte first, with the sign that the use gives it.
; RUN: kiln-opt %s --target=spirv --until=spirv-booleans | FileCheck %s
; RUN: kiln-opt %s --target=spirv | spirv-val
; RUN: kiln-opt %s --target=ptx | FileCheck %s --check-prefix=PTX

; PTX: selp.{{.*}} {{%[a-z0-9]+}}, {{-1|0fBF800000}}, 0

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
  %other = load volatile float, ptr %out
  %first = fcmp olt float %number, 1.0
  %second = fcmp olt float %other, 2.0
  %is_small = and i1 %first, %second
  %signed = sitofp i1 %is_small to float
  store volatile float %signed, ptr %out
  %unsigned = uitofp i1 %is_small to float
  store volatile float %unsigned, ptr %out
  %truth = fptosi float %number to i1
  store volatile i1 %truth, ptr %out
  ret void
}
