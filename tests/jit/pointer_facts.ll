; What is only read, from an allocation of its own, is invariant. Bounds checks guard each access.
; RUN: kiln-opt %s --target=ptx --pointer=0:0 --pointer=8:1 | FileCheck %s --check-prefix=APART
; RUN: kiln-opt %s --target=ptx --pointer=0:0 --pointer=8:0 | FileCheck %s --check-prefix=OVERLAP
; RUN: kiln-opt %s --target=ptx --pointer=0:0 | FileCheck %s --check-prefix=OVERLAP
; RUN: kiln-opt %s --check=0 --check=8 --until=signature | FileCheck %s --check-prefix=BOUNDS
; APART: ld.global.nc.v2.u32
; OVERLAP-NOT: ld.global.nc
; OVERLAP: st.global
; BOUNDS-DAG: site: out-of-bounds read
; BOUNDS-DAG: site: out-of-bounds write

define void @kiln.entry(ptr %closure) {
  %in = load ptr, ptr %closure
  %out.at = getelementptr i8, ptr %closure, i64 8
  %out = load ptr, ptr %out.at
  %x = load i32, ptr %in
  store i32 %x, ptr %out
  %in.1 = getelementptr i32, ptr %in, i64 1
  %y = load i32, ptr %in.1
  %out.9 = getelementptr i32, ptr %out, i64 9
  store i32 %y, ptr %out.9
  ret void
}
