# kiln-rtc: Clang as a process of its own. Started for the first codelet that is not in the cache.
kiln_layer(kiln_rtc_objects PRECOMPILE clang USES kiln_jobs kiln_clang kiln_outline)
add_executable(kiln-rtc)
set_target_properties(kiln-rtc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
target_link_libraries(kiln-rtc PRIVATE kiln_rtc_objects kiln_outline kiln_base)
target_link_options(kiln-rtc PRIVATE LINKER:--build-id) # The cache's keys cover it.
add_dependencies(kiln_product kiln-rtc)
install(TARGETS kiln-rtc DESTINATION libexec)
