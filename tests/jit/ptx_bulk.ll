; Large copies and fills move whole words on NVIDIA, not bytes.
; RUN: kiln-opt %s --target=ptx | FileCheck %s --implicit-check-not=.u8
; CHECK-DAG: ld.{{.*}}.u64
; CHECK-DAG: st.{{.*}}.u64
; CHECK-DAG: st.{{.*}}.u32

define void @kiln.entry(ptr %closure) {
  %out = load ptr, ptr %closure
  %in = getelementptr i8, ptr %out, i64 512
  %rest = getelementptr i8, ptr %out, i64 1028
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %out, ptr align 8 %in, i64 256, i1 false)
  call void @llvm.memset.p0.i64(ptr align 4 %rest, i8 1, i64 400, i1 false)
  ret void
}
