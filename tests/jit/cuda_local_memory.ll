; CUDA passes no argument for local memory, where NVIDIA's OpenCL does.
; RUN: kiln-opt %s --nd-range --target=cuda | FileCheck %s --implicit-check-not='.ptr .shared'
; RUN: kiln-opt %s --nd-range --target=ptx | FileCheck %s --check-prefix=OPENCL --implicit-check-not=.extern
; CHECK: .extern .shared .align 128 .b8 kiln_local_memory[];
; CHECK: st.shared
; OPENCL: .ptr .shared .align 128

define void @kiln.entry(ptr %closure) {
  %local = call ptr @__kiln_device_local_memory()
  %value = load i32, ptr %closure
  store i32 %value, ptr %local
  ret void
}

declare ptr @__kiln_device_local_memory()
