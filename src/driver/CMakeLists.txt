# kiln++, the compiler driver.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln_driver ${sources})
set_target_properties(kiln_driver PROPERTIES OUTPUT_NAME kiln++)
target_link_libraries(kiln_driver PRIVATE kiln_base)
target_compile_definitions(kiln_driver PRIVATE KILN_VERSION="${PROJECT_VERSION}")
add_dependencies(kiln_core kiln_driver)
install(TARGETS kiln_driver DESTINATION bin)

# Links under lib/kiln: the names of kiln++ --dpcpp, and OpenCL without the rest of the toolchain.
find_library(KILN_OPENCL_LOADER OpenCL REQUIRED)
set(links ${PROJECT_BINARY_DIR}/lib/kiln)
file(MAKE_DIRECTORY ${links}/dpcpp/bin ${links}/opencl/include ${links}/opencl/lib)
foreach(name icpx clang++ dpcpp)
  file(CREATE_LINK ../../../../bin/kiln++ ${links}/dpcpp/bin/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${KILN_OPENCL_INCLUDE}/CL ${links}/opencl/include/CL SYMBOLIC)
file(CREATE_LINK ${KILN_OPENCL_LOADER} ${links}/opencl/lib/libOpenCL.so SYMBOLIC)
install(DIRECTORY ${links}/dpcpp ${links}/opencl DESTINATION lib/kiln)
