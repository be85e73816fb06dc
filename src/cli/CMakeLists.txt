# kiln, the command-line tool.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln_cli ${sources})
set_target_properties(kiln_cli PROPERTIES OUTPUT_NAME kiln)
target_link_libraries(kiln_cli PRIVATE kiln kiln_program_layer kiln_lifecycle kiln_base)
target_include_directories(kiln_cli PRIVATE $<TARGET_PROPERTY:kiln_api,INCLUDE_DIRECTORIES>)
target_compile_definitions(kiln_cli PRIVATE KILN_VERSION="${PROJECT_VERSION}")
add_dependencies(kiln_product kiln_cli)
install(TARGETS kiln_cli DESTINATION bin)
