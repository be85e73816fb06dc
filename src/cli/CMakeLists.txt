# kiln, the command-line tool, and the precompiled prelude that it writes for codelets.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln_cli ${sources})
set_target_properties(kiln_cli PROPERTIES OUTPUT_NAME kiln)
target_link_libraries(kiln_cli PRIVATE kiln kiln_program_layer kiln_lifecycle kiln_base)
target_include_directories(kiln_cli PRIVATE $<TARGET_PROPERTY:kiln_api,INCLUDE_DIRECTORIES>)
target_compile_definitions(kiln_cli PRIVATE KILN_VERSION="${PROJECT_VERSION}")
install(TARGETS kiln_cli DESTINATION bin)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*)
set(prelude ${PROJECT_BINARY_DIR}/lib/kiln/codelet_prelude.pch
            ${PROJECT_BINARY_DIR}/lib/kiln/cuda_prelude.pch)
add_custom_command(OUTPUT ${prelude} COMMAND kiln_cli prelude DEPENDS ${headers} kiln-rtc)
add_custom_target(kiln_prelude DEPENDS ${prelude})
add_dependencies(kiln_product kiln_prelude)
