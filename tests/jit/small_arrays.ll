; On a CPU, a loop that LLVM finds too long is unrolled if that puts a small array in registers.
; RUN: sed 's/INDEX/3/' %s > %t.fixed.ll && sed 's/INDEX/%%id/' %s > %t.free.ll
; RUN: kiln-opt %t.fixed.ll --processor=haswell --until=signature | FileCheck %s --check-prefix=FIXED --implicit-check-not=alloca
; RUN: kiln-opt %t.free.ll --processor=haswell --until=signature | FileCheck %s --check-prefix=FREE
; FIXED: define void @kiln_kernel(
; FIXED-COUNT-8: call double @__kiln_math_lgamma_f64
; One index that is known only at run time keeps the array in memory, and so the loop stays.
; FREE: alloca
; FREE: call double @__kiln_math_tgamma_f64
; FREE-NOT: call double @__kiln_math_tgamma_f64

@reversed = private constant [8 x i64] [i64 0, i64 4, i64 2, i64 6, i64 1, i64 5, i64 3, i64 7]

declare i64 @__kiln_device_global_id(i32)
declare double @tgamma(double)
declare double @lgamma(double)

define void @kiln.entry(ptr %closure) {
entry:
  %array = alloca [8 x double]
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  br label %loop
loop:
  %count = phi i64 [ 0, %entry ], [ %next, %loop ]
  %own = getelementptr [8 x double], ptr %data, i64 %id, i64 %count
  %x = load double, ptr %own
  %a = call double @tgamma(double %x)
  %b = call double @lgamma(double %a)
  %c = fdiv double %a, %b
  %d = fdiv double %b, %c
  %e = fdiv double %c, %d
  %f = fdiv double %d, %e
  %g = fdiv double %e, %f
  %h = fdiv double %f, %g
  %i = fdiv double %g, %h
  %j = fdiv double %h, %i
  store double %j, ptr %own
  %entry_of_table = getelementptr [8 x i64], ptr @reversed, i64 0, i64 %count
  %place = load i64, ptr %entry_of_table
  %element = getelementptr [8 x double], ptr %array, i64 0, i64 %place
  store double %a, ptr %element
  %next = add i64 %count, 1
  %is_last = icmp eq i64 %next, 8
  br i1 %is_last, label %end, label %loop
end:
  %chosen = getelementptr [8 x double], ptr %array, i64 0, i64 INDEX
  %result = load double, ptr %chosen
  %to = getelementptr [8 x double], ptr %data, i64 %id, i64 8
  store double %result, ptr %to
  ret void
}
