# The stored formats, keys, the disk cache and the observer, without a device.
kiln_unit_suite(program formats.cpp disk_cache.cpp keys.cpp observer.cpp)
target_link_libraries(test_program PRIVATE kiln_program_layer kiln_lifecycle kiln_base)
target_compile_definitions(test_program PRIVATE
                           KILN_STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/stored")
