# The Clang plugin. `outline` also serves the run-time compiler.
kiln_layer(kiln_outline outline USES kiln_llvm)
target_include_directories(kiln_outline PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
kiln_layer(kiln_plugin_objects ${CMAKE_CURRENT_SOURCE_DIR} frontend precompiled USES kiln_outline)

# The compiler that loads the plugin supplies Clang's and LLVM's symbols.
add_library(kiln-plugin MODULE $<TARGET_OBJECTS:kiln_plugin_objects>
                               $<TARGET_OBJECTS:kiln_outline>)
target_link_libraries(kiln-plugin PRIVATE kiln_cache kiln_format kiln_support)
add_dependencies(kiln_product kiln-plugin)
install(TARGETS kiln-plugin DESTINATION lib)
