; PTX's neg and abs may change a NaN's other bits, so only arithmetic reads their results.
; RUN: for bits in 16:half 32:float 64:double; do \
; RUN:   sed "s/REAL/${bits#*:}/g; s/BITS/${bits%:*}/g" %s > %t/signs.ll && \
; RUN:   kiln-opt %t/signs.ll --target=ptx \
; RUN:     | FileCheck %t/signs.ll --implicit-check-not=neg.f --implicit-check-not=abs.f || exit; done

define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure

; CHECK: xor.bBITS
; CHECK: st.volatile
  %a = load volatile REAL, ptr %out
  %negated = fneg REAL %a
  store volatile REAL %negated, ptr %out

; CHECK: and.bBITS
; CHECK: st.volatile
  %b = load volatile REAL, ptr %out
  %magnitude = call REAL @llvm.fabs.fBITS(REAL %b)
  store volatile REAL %magnitude, ptr %out

; CHECK: {{[^x]or}}.bBITS
; CHECK: st.volatile
  %c = load volatile REAL, ptr %out
  %signed = call REAL @llvm.copysign.fBITS(REAL %c, REAL %a)
  store volatile REAL %signed, ptr %out

; The optimiser makes this a choice between a number and its negation.
; CHECK: xor.bBITS
; CHECK: st.volatile
  %d = load volatile REAL, ptr %out
  %is_less = fcmp olt REAL %a, %b
  %factor = select i1 %is_less, REAL -1.0, REAL 1.0
  %chosen = fmul REAL %d, %factor
  store volatile REAL %chosen, ptr %out

; CHECK-COUNT-2: xor.bBITS
; CHECK: st.volatile
  %pair = load volatile <2 x REAL>, ptr %out
  %negated.pair = fneg <2 x REAL> %pair
  store volatile <2 x REAL> %negated.pair, ptr %out

; Arithmetic keeps the free forms, even of a value that is also stored.
; CHECK-DAG: neg.fBITS
; CHECK-DAG: abs.f
; CHECK-DAG: xor.bBITS
; CHECK-DAG: fma.rn.fBITS
  %e = load volatile REAL, ptr %out
  %factor.e = call REAL @llvm.fabs.fBITS(REAL %e)
  %term = fneg REAL %e
  store volatile REAL %term, ptr %out
  %fused = call REAL @llvm.fma.fBITS(REAL %b, REAL %factor.e, REAL %term)
  store volatile REAL %fused, ptr %out
  ret void
}
