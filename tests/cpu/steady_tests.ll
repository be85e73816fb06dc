; A loop's test of a moving index gets a copy of the loop in which it masks nothing.
; RUN: kiln-opt %s --processor=haswell --nd-range --local=64 --until=cpu-vectorize | FileCheck %s

; CHECK: {{^}}inside{{.*}}.steady:
; CHECK-NOT: x i1>
; CHECK: load <{{[0-9]+}} x float>

declare i64 @__kiln_device_global_id(i32)
define void @kiln.entry(ptr %closure) {
entry:
  %data = load ptr, ptr %closure
  %second = getelementptr ptr, ptr %closure, i64 1
  %count = load i64, ptr %second
  %id = call i64 @__kiln_device_global_id(i32 0)
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %sum = phi float [0.0, %entry], [%total, %latch]
  %index = add i64 %id, %i
  %is_inside = icmp ult i64 %index, %count
  br i1 %is_inside, label %inside, label %latch
inside:
  %place = getelementptr float, ptr %data, i64 %index
  %term = load float, ptr %place
  %more = fadd float %sum, %term
  br label %latch
latch:
  %total = phi float [%sum, %loop], [%more, %inside]
  %next = add i64 %i, 1
  %goes_on = icmp ult i64 %next, %count
  br i1 %goes_on, label %loop, label %end
end:
  %own = getelementptr float, ptr %data, i64 %id
  store float %total, ptr %own
  ret void
}
