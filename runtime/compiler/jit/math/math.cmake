# Embeds the device library's bitcode.
set(bitcode ${PROJECT_BINARY_DIR}/runtime/compiler/devicelib/devicelib.bc)
target_include_directories(kiln_jit_objects PRIVATE
                           $<TARGET_PROPERTY:kiln_devicelib_objects,INCLUDE_DIRECTORIES>)
add_dependencies(kiln_jit_objects kiln_devicelib)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/library.cpp PROPERTIES
                            OBJECT_DEPENDS ${bitcode}
                            COMPILE_DEFINITIONS KILN_DEVICELIB_PATH="${bitcode}")
