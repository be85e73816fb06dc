# The package `kiln`, in the build's python/ folder, and its wheel.
set(package ${PROJECT_BINARY_DIR}/python/kiln)
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kiln kiln/*.py*)
foreach(file IN LISTS scripts ITEMS py.typed)
  configure_file(kiln/${file} ${package}/${file} COPYONLY)
endforeach()
file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)

# kiln_python_module(NAME PREFIX PYTHON SUFFIX): kiln._core, for the Python in PREFIX. nanobind's
# own CMake functions need that Python when configuring, which is before it is installed.
function(kiln_python_module name prefix python suffix)
  set(nanobind ${prefix}/lib/${python}/site-packages/nanobind)
  file(CONFIGURE OUTPUT nanobind.cpp CONTENT "#include <nb_combined.cpp>\n")
  add_library(${name} MODULE EXCLUDE_FROM_ALL ${sources} ${CMAKE_CURRENT_BINARY_DIR}/nanobind.cpp)
  target_include_directories(${name} SYSTEM PRIVATE ${prefix}/include/${python} ${nanobind}/include
                             ${nanobind}/src ${nanobind}/ext/robin_map/include)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${name} PRIVATE NB_DOMAIN=kiln)
  target_compile_options(${name} PRIVATE -fno-strict-aliasing)
  target_link_libraries(${name} PRIVATE kiln)
  set_target_properties(${name} PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX ${suffix}
                        LIBRARY_OUTPUT_DIRECTORY ${package}
                        INSTALL_RPATH "${PROJECT_BINARY_DIR}/lib;${LLVM_LIBRARY_DIR}")
  add_dependencies(${name} kiln_product)
endfunction()

kiln_python_module(kiln_python ${extras} python3.11 .cpython-311-x86_64-linux-gnu.so)
add_dependencies(kiln_python kiln_extras)

# From Python 3.12 on, one module serves every release.
if(EXISTS ${LLVM_INSTALL_PREFIX}/.complete)
  kiln_environment(kiln_wheel_tools wheel ${PROJECT_SOURCE_DIR}/packaging/wheel/environment.yml)
  kiln_python_module(kiln_python_stable ${wheel} python3.12 .abi3.so)
  target_compile_definitions(kiln_python_stable PRIVATE Py_LIMITED_API=0x030C0000)
  set_target_properties(kiln_python_stable PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(kiln_python_stable kiln_wheel_tools)
  add_custom_target(kiln_wheel ${PROJECT_SOURCE_DIR}/packaging/wheel/build.sh ${PROJECT_BINARY_DIR}
                    ${wheel} ${PROJECT_VERSION} VERBATIM)
  add_dependencies(kiln_wheel kiln_python kiln_python_stable kiln_shipping)
endif()
