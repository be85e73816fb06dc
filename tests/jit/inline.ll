; Everything is inlined, also through a constant function pointer and into the C library, and
; questions about the device are folded.
; RUN: kiln-opt %s --target=ptx --until=signature | FileCheck %s
; CHECK: define void @kiln_kernel(ptr
; CHECK-NOT: call
; CHECK: store i32 37, ptr

@text = private constant [6 x i8] c"hello\00"
declare i64 @strlen(ptr)
declare i32 @__kiln_device_sub_group_size()

define internal i32 @add_width(i32 %x) {
  %width = call i32 @__kiln_device_sub_group_size()
  %sum = add i32 %x, %width
  ret i32 %sum
}
define internal i32 @apply(ptr %function, i32 %x) {
  %result = call i32 %function(i32 %x)
  ret i32 %result
}
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %length = call i64 @strlen(ptr @text)
  %narrow = trunc i64 %length to i32
  %result = call i32 @apply(ptr @add_width, i32 %narrow)
  store i32 %result, ptr %out
  ret void
}
