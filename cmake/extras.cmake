# Sets ${extras} to the prefix that holds what examples/extras.yml lists, if there is one. Where
# ./dev made the toolchain, the target kiln_extras makes a second environment beside it.
set(KILN_EXTRAS "" CACHE PATH "A prefix that holds what examples/extras.yml lists")
set(extras ${KILN_EXTRAS})
add_custom_target(kiln_extras)
if(NOT extras AND EXISTS ${LLVM_INSTALL_PREFIX}/.complete)
  set(extras_file ${PROJECT_SOURCE_DIR}/examples/extras.yml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${extras_file})
  file(MD5 ${extras_file} digest)
  string(SUBSTRING ${digest} 0 10 digest)
  cmake_path(REPLACE_FILENAME LLVM_INSTALL_PREFIX extras-${digest} OUTPUT_VARIABLE extras)
  add_custom_target(kiln_create_extras ${PROJECT_SOURCE_DIR}/scripts/create-environment.sh
                    ${extras_file} ${extras} VERBATIM)
  add_dependencies(kiln_extras kiln_create_extras)
endif()

# Scripts find Python and its linters here.
if(extras)
  file(CREATE_LINK ${extras} ${PROJECT_BINARY_DIR}/extras SYMBOLIC)
endif()
