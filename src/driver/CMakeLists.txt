# kiln++, the compiler driver.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln_driver ${sources})
set_target_properties(kiln_driver PROPERTIES OUTPUT_NAME kiln++)
target_link_libraries(kiln_driver PRIVATE kiln_base)
target_compile_definitions(kiln_driver PRIVATE KILN_VERSION="${PROJECT_VERSION}")
add_dependencies(kiln_product kiln_driver)
install(TARGETS kiln_driver DESTINATION bin)
