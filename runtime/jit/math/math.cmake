# Embeds the device library's bitcode.
set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/devicelib.bc)
add_custom_command(OUTPUT ${bitcode}
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:kiln_devicelib> ${bitcode}
                   DEPENDS kiln_devicelib $<TARGET_OBJECTS:kiln_devicelib>)
target_sources(kiln_jit_objects PRIVATE ${bitcode})
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/library.cpp PROPERTIES
                            OBJECT_DEPENDS ${bitcode}
                            COMPILE_DEFINITIONS KILN_DEVICELIB_PATH="${bitcode}")
