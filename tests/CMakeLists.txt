# Every test. Each folder with a CMakeLists.txt adds its own through the functions below.
find_package(Boost REQUIRED CONFIG COMPONENTS unit_test_framework)
find_library(KILN_OPENCL_LOADER OpenCL REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
list(APPEND CMAKE_INSTALL_RPATH ${PROJECT_BINARY_DIR}/lib)

set(KILN_REQUIRED_DEVICES host pocl CACHE STRING "Devices whose absence fails the tests")
set(KILN_TEST_DEVICES host pocl intel nvidia)
set(KILN_TEST_ENVIRONMENT BOOST_TEST_COLOR_OUTPUT=0 KILN_VERIFY=1
                          KILN_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache
                          POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/pocl-cache)

add_library(kiln_test_main OBJECT support/main.cpp)
target_link_libraries(kiln_test_main PUBLIC Boost::unit_test_framework)
target_include_directories(kiln_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

# kiln_test(NAME COMMAND...): a test that runs once. Exit status 77 means skipped.
function(kiln_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300
                                          ENVIRONMENT "${KILN_TEST_ENVIRONMENT}")
endfunction()

# kiln_device_test(NAME COMMAND...): runs as NAME.DEVICE on each device, with KILN_DEVICE set.
function(kiln_device_test name)
  foreach(device IN LISTS KILN_TEST_DEVICES)
    set(need optional)
    if(device IN_LIST KILN_REQUIRED_DEVICES)
      set(need required)
    endif()
    kiln_test(${name}.${device} ${PROJECT_SOURCE_DIR}/tests/support/on-device.sh
              ${PROJECT_BINARY_DIR}/bin/kiln ${device} ${need} ${ARGN})
  endforeach()
endfunction()

# kiln_device_suite(NAME SOURCE...): a Boost.Test program, test_NAME, that kiln++ builds and that
# runs on each device.
function(kiln_device_suite name)
  kiln_program(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE kiln_test_main)
  kiln_device_test(${name} $<TARGET_FILE:test_${name}>)
endfunction()

# kiln_unit_suite(NAME SOURCE...): a Boost.Test program, test_NAME, that needs no device.
function(kiln_unit_suite name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE kiln_test_main)
  kiln_test(${name} $<TARGET_FILE:test_${name}>)
endfunction()

# kiln_run_lines(PREFIX GLOB): runs the RUN lines of each file, as the test PREFIX.NAME.
find_program(KILN_FILECHECK FileCheck REQUIRED
             HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm)
cmake_path(GET KILN_FILECHECK PARENT_PATH KILN_FILECHECK_FOLDER)
function(kiln_run_lines prefix glob)
  file(GLOB files CONFIGURE_DEPENDS ${glob})
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    kiln_test(${prefix}.${name} ${PROJECT_SOURCE_DIR}/tests/support/run-lines.sh ${file}
              ${KILN_FILECHECK_FOLDER} ${LLVM_TOOLS_BINARY_DIR} ${PROJECT_BINARY_DIR}/bin
              ${PROJECT_BINARY_DIR}/tests/bin)
  endforeach()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
