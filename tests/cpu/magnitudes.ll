; A sine has no path for huge angles where its angle is known to be small, and keeps it elsewhere.
; DEFINE: %{run} = kiln-opt %t.ll --processor=haswell --until=cpu-math | FileCheck %s
; RUN: sed 's/MASK/-1/; s/FACTOR/0.5/' %s > %t.ll && %{run} --check-prefix=SMALL --implicit-check-not='call {{.*}}Sleef'
; RUN: sed 's/MASK/255/; s/FACTOR/1.0e6/' %s > %t.ll && %{run} --check-prefix=SMALL --implicit-check-not='call {{.*}}Sleef'
; RUN: sed 's/MASK/-1/; s/FACTOR/-2.5/' %s > %t.ll && %{run} --check-prefix=HUGE
; RUN: sed 's/MASK/255/; s/FACTOR/%%unknown/' %s > %t.ll && %{run} --check-prefix=HUGE
; SMALL: store <{{[0-9]+}} x double>
; HUGE: call {{.*}} @Sleef_finz_sind

declare i64 @__kiln_device_global_id(i32)
declare double @sin(double)

define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__kiln_device_global_id(i32 0)
  %own = getelementptr double, ptr %data, i64 %id
  %unknown = load double, ptr %own
  %word = load i32, ptr %own
  %count = and i32 %word, MASK
  %real = sitofp i32 %count to double
  %angle = fmul double %real, FACTOR
  %sine = call double @sin(double %angle)
  store double %sine, ptr %own
  ret void
}
