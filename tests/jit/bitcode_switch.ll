; PoCL would inline a function that has an `unreachable` into the kernel, and take it apart there.
; RUN: kiln-opt %s --target=bitcode --nd-range --local=1 --until=cpu-blocks | grep unreachable
; RUN: kiln-opt %s --target=bitcode --nd-range --local=1 | llvm-dis | not grep unreachable

define void @kiln.entry(ptr %closure) {
  %data = load ptr, ptr %closure
  %value = load i32, ptr %data
  switch i32 %value, label %never [ i32 0, label %first
                                    i32 1, label %second
                                    i32 2, label %third ]
first:
  store volatile i8 1, ptr %data
  ret void
second:
  store volatile i16 2, ptr %data
  ret void
third:
  store volatile i32 3, ptr %data
  ret void
never:
  unreachable
}
