; Constants fold, constant powers become products, and a processor with FMA gets inline code.
; RUN: kiln-opt %s --target=ptx --until=expand-math | FileCheck %s --check-prefixes=CHECK,CALL
; RUN: kiln-opt %s --processor=haswell --until=expand-math | FileCheck %s --check-prefixes=CHECK,INLINE

; exp2(2 * log2(8)) = 64, and x^6 takes three products.
; CHECK-NOT: call
; CHECK:      [[X2:%.*]] = fmul double [[X:%.*]], [[X]]
; CHECK-NEXT: [[X3:%.*]] = fmul double [[X2]], [[X]]
; CHECK-NEXT: [[X6:%.*]] = fmul double [[X3]], [[X3]]
; CHECK-NEXT: fadd double {{.*}}6.400000e+01
; CALL:       call double @__kiln_math_erfc_f64
; CALL:       call double @__kiln_math_asin_f64
; INLINE:     @llvm.fma.f64
; INLINE-NOT: {{__kiln_math|br i1}}
; CHECK:      fdiv double {{.*}}, 0x400921FB54442D18
define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %x = load double, ptr %out
  %log = call double @log2(double 8.0)
  %twice = fmul double %log, 2.0
  %constant = call double @exp2(double %twice)
  %power = call double @pow(double %x, double 6.0)
  %sum = fadd double %power, %constant
  %tail = call double @erfc(double %sum)
  %turns = call double @__kiln_math_asinpi_f64(double %tail)
  store double %turns, ptr %out
  ret void
}

declare double @log2(double)
declare double @exp2(double)
declare double @pow(double, double)
declare double @erfc(double)
declare double @__kiln_math_asinpi_f64(double)
