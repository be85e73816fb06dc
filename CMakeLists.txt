cmake_minimum_required(VERSION 3.25)
project(Kiln VERSION 0.1.0 LANGUAGES C CXX)

option(KILN_BUILD_TESTS "Build the tests" ON)
option(KILN_BUILD_EXAMPLES "Build the examples" ON)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "Kiln's headers need Clang: pass -DCMAKE_CXX_COMPILER=clang++-19")
endif()

if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(FATAL_ERROR "Kiln runs only on x86-64, in 64-bit mode, and this build is for "
                      "${CMAKE_SYSTEM_PROCESSOR} with ${CMAKE_SIZEOF_VOID_P}-byte pointers")
endif()

include(cmake/dependencies.cmake)
include(cmake/extras.cmake)
include(cmake/targets.cmake)

add_subdirectory(runtime)
add_subdirectory(compiler-plugin)
add_subdirectory(src)
add_subdirectory(runtime/backends)
include(cmake/library.cmake)
include(cmake/shipping.cmake)
include(cmake/install.cmake)
if(extras)
  add_subdirectory(python)
endif()

if(KILN_BUILD_EXAMPLES)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
if(KILN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(scripts/tidy-plugin)
endif()
