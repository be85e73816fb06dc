# kiln-rtc: Clang as a process of its own. Started for the first codelet that is not in the cache.
kiln_layer(kiln_rtc_objects PRECOMPILE clang USES kiln_jobs kiln_clang kiln_outline)
add_executable(kiln-rtc)
set_target_properties(kiln-rtc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
target_link_libraries(kiln-rtc PRIVATE kiln_rtc_objects kiln_outline kiln_base)
target_link_options(kiln-rtc PRIVATE LINKER:--build-id) # The cache's keys cover it.
add_dependencies(kiln_core kiln-rtc)
install(TARGETS kiln-rtc DESTINATION libexec)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*)
set(prelude ${PROJECT_BINARY_DIR}/lib/kiln/codelet_prelude.pch
            ${PROJECT_BINARY_DIR}/lib/kiln/cuda_prelude.pch)
add_custom_command(OUTPUT ${prelude} COMMAND kiln-rtc prelude DEPENDS ${headers} kiln-rtc)
add_custom_target(kiln_prelude DEPENDS ${prelude})
add_dependencies(kiln_core kiln_prelude)
