; A loop that only counts the bits that it clears becomes one instruction. One that uses them stays.
; RUN: kiln-opt %s --until=simplify | FileCheck %s
; CHECK:     llvm.ctpop.i32
; CHECK-NOT: phi
; CHECK:     store i32
; CHECK:     phi i32
; CHECK-NOT: call {{.*}}ctpop
define void @kiln.entry(ptr %closure) {
start:
  %out = load ptr, ptr %closure
  %first = load i32, ptr %out
  br label %count
count:
  %x = phi i32 [%first, %start], [%x.next, %count]
  %n = phi i32 [0, %start], [%n.next, %count]
  %below = add i32 %x, -1
  %x.next = and i32 %x, %below
  %n.next = add i32 %n, 1
  %more = icmp ne i32 %x.next, 0
  br i1 %more, label %count, label %counted
counted:
  store i32 %n.next, ptr %out
  br label %visit
visit:
  %y = phi i32 [%first, %counted], [%y.next, %visit]
  store volatile i32 %y, ptr %out
  %lower = add i32 %y, -1
  %y.next = and i32 %y, %lower
  %done = icmp eq i32 %y.next, 0
  br i1 %done, label %end, label %visit
end:
  ret void
}
