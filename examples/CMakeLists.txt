kiln_program(vector_add vector_add.cpp)
add_subdirectory(custom_force)
add_subdirectory(python)

# Where ./dev made the toolchain, the extras go into a second environment beside it.
set(KILN_EXTRAS "" CACHE PATH "A prefix that holds what examples/extras.yml lists")
set(extras ${KILN_EXTRAS})
add_custom_target(kiln_extras)
if(NOT extras AND EXISTS ${LLVM_INSTALL_PREFIX}/.complete)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS extras.yml)
  file(MD5 ${CMAKE_CURRENT_SOURCE_DIR}/extras.yml digest)
  string(SUBSTRING ${digest} 0 10 digest)
  cmake_path(REPLACE_FILENAME LLVM_INSTALL_PREFIX extras-${digest} OUTPUT_VARIABLE extras)
  add_custom_target(kiln_create_extras ${PROJECT_SOURCE_DIR}/scripts/create-environment.sh
                    ${CMAKE_CURRENT_SOURCE_DIR}/extras.yml ${extras} VERBATIM)
  add_dependencies(kiln_extras kiln_create_extras)
endif()
set_property(TARGET kiln_extras PROPERTY KILN_PREFIX ${extras})

if(extras)
  add_subdirectory(mpi)
endif()
