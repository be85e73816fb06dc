# Every test. Each folder with a CMakeLists.txt adds its own through the functions below.
find_package(Boost REQUIRED CONFIG COMPONENTS unit_test_framework)
find_library(KILN_OPENCL_LOADER OpenCL REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
list(APPEND CMAKE_INSTALL_RPATH ${PROJECT_BINARY_DIR}/lib)

set(KILN_REQUIRED_DEVICES host pocl CACHE STRING "Devices whose absence fails the tests")
set(KILN_TEST_DEVICES host pocl intel opencl:nvidia cuda)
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

# slow_test(NAME COMMAND...): runs only under `./dev test-slow`, which builds kiln_slow_tests.
add_custom_target(kiln_slow_tests)
function(slow_test name)
  add_test(NAME slow.${name} CONFIGURATIONS slow COMMAND ${ARGN})
  set_tests_properties(slow.${name} PROPERTIES TIMEOUT 3600 ENVIRONMENT "${KILN_TEST_ENVIRONMENT}")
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

if(extras)
  set(KILN_LIT ${extras}/bin/lit)
  add_custom_target(kiln_test_tools ALL)
  add_dependencies(kiln_test_tools kiln_extras)
else()
  find_program(KILN_LIT lit REQUIRED)
endif()
find_program(KILN_FILECHECK FileCheck REQUIRED
             HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm)
cmake_path(GET KILN_FILECHECK PARENT_PATH KILN_FILECHECK_FOLDER)

# kiln_run_lines(PREFIX GLOB): lit runs each file, as the test PREFIX.NAME. See lit.cfg.py.
function(kiln_run_lines prefix glob)
  file(GLOB files CONFIGURE_DEPENDS ${glob})
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    kiln_test(${prefix}.${name} ${KILN_LIT} --verbose --workers=1 --skip-test-time-recording
              --param=build=${PROJECT_BINARY_DIR} --path=${PROJECT_BINARY_DIR}/tests/bin
              --path=${PROJECT_BINARY_DIR}/bin --path=${LLVM_TOOLS_BINARY_DIR}
              --path=${KILN_FILECHECK_FOLDER} ${file})
    set_property(TEST ${prefix}.${name} PROPERTY SKIP_REGULAR_EXPRESSION "\nUNSUPPORTED: Kiln ::")
  endforeach()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
# The sanitizers build other folders' suites again.
list(FILTER lists EXCLUDE REGEX /sanitizers/CMakeLists.txt$)
foreach(list IN LISTS lists ITEMS sanitizers/CMakeLists.txt)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
