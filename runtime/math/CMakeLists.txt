kiln_layer(kiln_math .)
target_compile_options(kiln_math PRIVATE -fno-fast-math -ffp-contract=off)
