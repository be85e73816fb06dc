# The device library as bitcode. These flags come last, so a build's own cannot instrument it.
kiln_layer(kiln_devicelib_objects)
target_compile_options(kiln_devicelib_objects PRIVATE
  -emit-llvm -O2 "SHELL:-Xclang -disable-llvm-passes" -g0 -fno-lto -fno-sanitize=all
  -fno-stack-protector -fno-exceptions -fno-strict-aliasing -fno-fast-math -fno-math-errno
  -ffp-contract=off)

# A vectoriser wants each function as straight-line scalar code, which -O2 does not aim for. So all
# is inlined before anything is simplified, and every branch not marked unlikely becomes a select.
find_program(KILN_OPT opt PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
set(tidy "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>")
set(passes "function(lower-expect),cgscc(inline),globaldce"
           "function(${tidy},loop(loop-rotate,loop-unroll-full),${tidy},${tidy},adce),globaldce,strip")
list(JOIN passes , passes)
add_custom_command(OUTPUT devicelib.bc
                   COMMAND ${KILN_OPT} -passes=${passes} -inline-threshold=100000
                           -inline-cold-callsite-threshold=100000
                           -phi-node-folding-threshold=100 -two-entry-phi-node-folding-threshold=100
                           $<TARGET_OBJECTS:kiln_devicelib_objects> -o devicelib.bc
                   DEPENDS kiln_devicelib_objects $<TARGET_OBJECTS:kiln_devicelib_objects> VERBATIM)
add_custom_target(kiln_devicelib DEPENDS devicelib.bc)

# The same functions for code outside kernels.
add_library(kiln_math OBJECT host/host_math.cpp)
target_include_directories(kiln_math PRIVATE
                           $<TARGET_PROPERTY:kiln_devicelib_objects,INCLUDE_DIRECTORIES>)
target_compile_options(kiln_math PRIVATE -fno-fast-math -ffp-contract=off)
