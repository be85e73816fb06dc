# The Clang plugin.
kiln_layer(kiln_plugin_objects frontend precompiled PRECOMPILE clang USES kiln_outline)
target_include_directories(kiln_plugin_objects PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

# The compiler that loads the plugin supplies Clang's and LLVM's symbols.
add_library(kiln-plugin MODULE $<TARGET_OBJECTS:kiln_plugin_objects>
                               $<TARGET_OBJECTS:kiln_outline>)
target_link_libraries(kiln-plugin PRIVATE kiln_base)
add_dependencies(kiln_core kiln-plugin)
install(TARGETS kiln-plugin DESTINATION lib)
