# kiln_environment(TARGET NAME FILE.yml): where ./dev made the toolchain, TARGET makes another
# environment beside it, and ${NAME} is its prefix.
function(kiln_environment target name file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(MD5 ${file} digest)
  string(SUBSTRING ${digest} 0 10 digest)
  cmake_path(REPLACE_FILENAME LLVM_INSTALL_PREFIX ${name}-${digest} OUTPUT_VARIABLE prefix)
  add_custom_target(${target} ${PROJECT_SOURCE_DIR}/scripts/create-environment.sh ${file} ${prefix}
                    VERBATIM)
  set(${name} ${prefix} PARENT_SCOPE)
endfunction()

# Sets ${extras} to the prefix that holds what examples/extras.yml lists, if there is one.
set(KILN_EXTRAS "" CACHE PATH "A prefix that holds what examples/extras.yml lists")
set(extras ${KILN_EXTRAS})
if(NOT extras AND EXISTS ${LLVM_INSTALL_PREFIX}/.complete)
  kiln_environment(kiln_extras extras ${PROJECT_SOURCE_DIR}/examples/extras.yml)
else()
  add_custom_target(kiln_extras)
endif()

# Scripts find Python and its linters here.
if(extras)
  file(CREATE_LINK ${extras} ${PROJECT_BINARY_DIR}/extras SYMBOLIC)
endif()
