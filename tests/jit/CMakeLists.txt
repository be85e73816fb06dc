# FileCheck tests of the JIT's common stages and of the SPIR-V and PTX targets.
add_executable(kiln-opt kiln_opt.cpp)
target_link_libraries(kiln-opt PRIVATE kiln_jit_objects kiln_base)
kiln_run_lines(jit *.ll)
