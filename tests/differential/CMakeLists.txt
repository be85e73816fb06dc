# Random kernels, and stored ones that once failed, against the same code under plain Clang.
add_library(kernel_file OBJECT kernel_file.cpp)
add_executable(differential-generate generate.cpp)
add_executable(differential-reference reference.cpp)
kiln_program(differential-device device.cpp)
foreach(name generate reference device)
  target_link_libraries(differential-${name} PRIVATE kernel_file)
endforeach()
# The kernels that it loads call its work-item functions, and libm.
set_target_properties(differential-reference PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(differential-reference PRIVATE ${CMAKE_DL_LIBS} -Wl,--no-as-needed m)
add_custom_target(differential DEPENDS differential-generate differential-reference
                                       differential-device)

set(compare ${CMAKE_CURRENT_SOURCE_DIR}/differential.sh -p ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
            -c ${LLVM_TOOLS_BINARY_DIR}/clang++)
file(GLOB stored CONFIGURE_DEPENDS regressions/*.kernel)
kiln_device_test(differential.stored ${compare} ${stored})
kiln_device_test(differential.generated ${compare} 0 20)
kiln_test(differential.more.host ${compare} -d host -v 2 20 150)
if(pocl IN_LIST KILN_REQUIRED_DEVICES)
  set(like_a_gpu env KILN_SEPARATE_MEMORY=1 ${compare} -d pocl)
  kiln_test(differential.stored.like_a_gpu ${like_a_gpu} ${stored})
  kiln_test(differential.generated.like_a_gpu ${like_a_gpu} 20 10)
  # The route to Intel's runtime, which may be absent.
  kiln_test(differential.stored.spirv env KILN_SPIRV=1 ${compare} -d pocl ${stored})
  kiln_test(differential.generated.spirv env KILN_SPIRV=1 ${compare} -d pocl 30 10)
endif()
kiln_run_lines(differential *.test)
