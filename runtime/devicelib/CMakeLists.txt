# The device library as bitcode. Its flags come last, so a build's own cannot instrument it. The
# vectorisers are off because each target wants scalar code.
kiln_layer(kiln_devicelib .)
target_compile_options(kiln_devicelib PRIVATE
  -emit-llvm -O2 -g0 -fno-lto -fno-sanitize=all -fno-stack-protector -fno-exceptions
  -fno-fast-math -fno-math-errno -ffp-contract=off -fno-vectorize -fno-slp-vectorize)
