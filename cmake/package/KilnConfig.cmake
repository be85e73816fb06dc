# find_package(Kiln) gives:
#
#   Kiln::kiln          the headers and the runtime library. Any compiler can link against it.
#   Kiln_COMPILER       the path of kiln++, which must compile every file that holds a kernel.
#   add_sycl_to_target(TARGET name [SOURCES file...])
#                       links the target to Kiln::kiln, and stops with a message unless the
#                       project's compiler is kiln++. SOURCES changes nothing, since kiln++ handles
#                       every file alike; it is accepted because other implementations need it.

get_filename_component(_kiln_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(Kiln_COMPILER "${_kiln_prefix}/bin/kiln++")

if(NOT TARGET Kiln::kiln)
  add_library(Kiln::kiln SHARED IMPORTED)
  # CMake leaves out include directories that the compiler adds by itself. The option puts this one
  # into compile_commands.json, for clangd, without changing the order of the search.
  set_target_properties(Kiln::kiln PROPERTIES
    IMPORTED_LOCATION "${_kiln_prefix}/lib/libkiln.so"
    INTERFACE_INCLUDE_DIRECTORIES "${_kiln_prefix}/include"
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:-idirafter${_kiln_prefix}/include>"
    INTERFACE_COMPILE_FEATURES cxx_std_17)
endif()
set_property(GLOBAL PROPERTY Kiln_COMPILER "${Kiln_COMPILER}")
unset(_kiln_prefix)

function(add_sycl_to_target)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" TARGET SOURCES)
  if(NOT TARGET "${arg_TARGET}" OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: add_sycl_to_target(TARGET name [SOURCES file...]), after the "
                        "target is added")
  endif()

  # Asking the compiler, and not reading its name, sees through wrappers such as mpicxx.
  include(CheckCXXSymbolExists)
  check_cxx_symbol_exists(__KILN__ "" Kiln_IS_THE_COMPILER)
  if(NOT Kiln_IS_THE_COMPILER)
    get_property(compiler GLOBAL PROPERTY Kiln_COMPILER)
    message(FATAL_ERROR
      "${arg_TARGET} holds SYCL code, which ${CMAKE_CXX_COMPILER} cannot compile. Configure a "
      "fresh build folder with\n  -DCMAKE_CXX_COMPILER=${compiler}\n")
  endif()

  # Unlike target_link_libraries, this suits callers of both its plain and its keyword form.
  set_property(TARGET ${arg_TARGET} APPEND PROPERTY LINK_LIBRARIES Kiln::kiln)
  set_property(TARGET ${arg_TARGET} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Kiln::kiln)
endfunction()
