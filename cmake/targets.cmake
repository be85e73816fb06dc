# How Kiln's own libraries and the programs that kiln++ compiles are built.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

# The build tree is laid out like an installation, so kiln++ works from either.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib" ${LLVM_LIBRARY_DIR})
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# Everything that a user's program needs, to be compiled and to run; and that with the tool `kiln`.
add_custom_target(kiln_core)
add_custom_target(kiln_product)
add_dependencies(kiln_product kiln_core)

include(${CMAKE_CURRENT_LIST_DIR}/precompiled.cmake)

# kiln_layer(NAME [SUBFOLDER...] [PRECOMPILE KIND] [USES TARGET...]): the objects of every .cpp file
# in the current folder and those subfolders. Its headers are "FOLDER/NAME.hpp". Its include root
# holds a link to that folder alone, so a layer can include only what it USES.
function(kiln_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PRECOMPILE USES)
  list(TRANSFORM arg_UNPARSED_ARGUMENTS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${arg_UNPARSED_ARGUMENTS})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  if(sources)
    add_library(${name} OBJECT ${sources})
    set(scope PUBLIC)
    if(arg_PRECOMPILE)
      kiln_precompile(${name} ${arg_PRECOMPILE})
    endif()
  else()
    add_library(${name} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(${name} ${scope} ${PROJECT_SOURCE_DIR}/include ${root})
  target_link_libraries(${name} ${scope} ${arg_USES})
endfunction()

# kiln_compile_with_kiln(TARGET): kiln++ compiles and links the target, as a user's program.
function(kiln_compile_with_kiln target)
  set(plugin ${PROJECT_BINARY_DIR}/lib/libkiln-plugin.so)
  set(launcher ${PROJECT_SOURCE_DIR}/cmake/replace-compiler.sh ${PROJECT_BINARY_DIR}/bin/kiln++)
  set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "${launcher}"
                                             CXX_LINKER_LAUNCHER "${launcher}")
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  get_target_property(sources ${target} SOURCES)
  set_source_files_properties(${sources} PROPERTIES OBJECT_DEPENDS ${plugin})
  add_dependencies(${target} kiln_core)
endfunction()

# kiln_program(NAME SOURCE...): an executable that kiln++ builds.
function(kiln_program name)
  add_executable(${name} ${ARGN})
  kiln_compile_with_kiln(${name})
endfunction()

# kiln_module(NAME LAYER...): an installed library that the runtime loads when it first needs it.
# The cache's keys cover its build id.
function(kiln_module name)
  add_library(${name} MODULE)
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE LINKER:--build-id LINKER:--no-undefined)
  add_dependencies(kiln_core ${name})
  install(TARGETS ${name} DESTINATION lib)
endfunction()
