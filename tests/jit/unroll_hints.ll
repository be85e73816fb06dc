; An unroll pragma stays, unless obeying it and those inside it would make the kernel enormous.
; RUN: kiln-opt %s --target=ptx --until=unroll-hints | FileCheck %s
; CHECK: define void @kiln_kernel
; CHECK: br i1 {{.*}}, !llvm.loop ![[INNER:[0-9]+]]
; CHECK: br i1 {{.*}}, !llvm.loop ![[OUTER:[0-9]+]]
; CHECK: br i1 {{.*}}, !llvm.loop ![[FULL:[0-9]+]]
; CHECK-DAG: ![[INNER]] = distinct !{![[INNER]], ![[COUNT:[0-9]+]]}
; CHECK-DAG: ![[COUNT]] = !{!"llvm.loop.unroll.count", i32 500}
; CHECK-DAG: ![[OUTER]] = distinct !{![[OUTER]]}
; CHECK-DAG: ![[FULL]] = distinct !{![[FULL]]}

define void @kiln.entry(ptr %closure) {
entry:
  %out = load ptr, ptr %closure
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next_i, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %next_j, %inner ]
  store volatile i32 %j, ptr %out
  %next_j = add i32 %j, 1
  %more_j = icmp ult i32 %next_j, 500
  br i1 %more_j, label %inner, label %latch, !llvm.loop !0
latch:
  %next_i = add i32 %i, 1
  %more_i = icmp ult i32 %next_i, 500
  br i1 %more_i, label %outer, label %long, !llvm.loop !1
long:
  %k = phi i32 [ 0, %latch ], [ %next_k, %long ]
  store volatile i32 %k, ptr %out
  %next_k = add i32 %k, 1
  %more_k = icmp ult i32 %next_k, 900000
  br i1 %more_k, label %long, label %done, !llvm.loop !2
done:
  ret void
}

!0 = distinct !{!0, !3}
!1 = distinct !{!1, !3}
!2 = distinct !{!2, !4}
!3 = !{!"llvm.loop.unroll.count", i32 500}
!4 = !{!"llvm.loop.unroll.full"}
