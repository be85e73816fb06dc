; Knowing the group's size turns no power into a product, since the general variant has none.
; RUN: kiln-opt %s --target=ptx --nd-range --local=2 --until=signature | FileCheck %s
; CHECK-COUNT-3: call float @__kiln_math_pow_f32
; CHECK-NOT: call float
; CHECK: fmul float [[X:%.*]], [[X]]

declare i64 @__kiln_device_local_size(i32)
declare float @powf(float, float)
define void @kiln.entry(ptr %closure) {
start:
  %out = load ptr, ptr %closure
  %size = call i64 @__kiln_device_local_size(i32 0)
  br label %loop
loop:
  %i = phi i64 [0, %start], [%next, %loop]
  %x = load volatile float, ptr %out
  %exponent = uitofp i64 %i to float
  %power = call float @powf(float %x, float %exponent)
  store volatile float %power, ptr %out
  %next = add i64 %i, 1
  %goes_on = icmp ult i64 %i, %size
  br i1 %goes_on, label %loop, label %end
end:
  %square = call float @powf(float %x, float 2.0)
  store volatile float %square, ptr %out
  ret void
}
