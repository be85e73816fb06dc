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

# Everything that a user's program needs, to be compiled and to run.
add_custom_target(kiln_product)

# kiln_precompile(TARGET standard|llvm|clang): most of a file's time goes on others' headers.
function(kiln_precompile target kind)
  set(headers algorithm array atomic chrono deque functional map memory mutex optional set span
              string thread variant vector)
  if(NOT kind STREQUAL standard)
    list(APPEND headers llvm/ADT/SetVector.h llvm/IR/IRBuilder.h llvm/IR/InstIterator.h
                llvm/IR/IntrinsicInst.h llvm/IR/Module.h llvm/Support/Error.h)
  endif()
  if(kind STREQUAL llvm)
    list(APPEND headers llvm/ADT/PostOrderIterator.h llvm/Analysis/LoopInfo.h
                llvm/Analysis/TargetTransformInfo.h llvm/Analysis/ValueTracking.h
                llvm/Analysis/VectorUtils.h llvm/IR/Dominators.h llvm/IR/PatternMatch.h
                llvm/Transforms/Utils/BasicBlockUtils.h llvm/Transforms/Utils/Cloning.h)
  elseif(kind STREQUAL clang)
    list(APPEND headers clang/AST/ASTContext.h clang/AST/Attr.h clang/AST/DeclTemplate.h
                clang/Frontend/CompilerInstance.h clang/Lex/Preprocessor.h clang/Sema/Sema.h)
  endif()
  list(TRANSFORM headers REPLACE ".+" "<\\0>")
  target_precompile_headers(${target} PRIVATE ${headers})
  target_compile_options(${target} PRIVATE "SHELL:-Xclang -fno-pch-timestamp") # For ccache.
endfunction()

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
    list(APPEND arg_PRECOMPILE standard)
    list(GET arg_PRECOMPILE 0 kind)
    kiln_precompile(${name} ${kind})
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
  add_dependencies(${target} kiln_product)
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
  add_dependencies(kiln_product ${name})
  install(TARGETS ${name} DESTINATION lib)
endfunction()
