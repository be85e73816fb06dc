# Embeds the device library's bitcode.
set(bitcode ${PROJECT_BINARY_DIR}/runtime/devicelib/devicelib.bc)
add_dependencies(kiln_jit_objects kiln_devicelib)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/library.cpp PROPERTIES
                            OBJECT_DEPENDS ${bitcode}
                            COMPILE_DEFINITIONS KILN_DEVICELIB_PATH="${bitcode}")
