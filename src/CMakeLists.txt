# libkiln, which SYCL programs link, and the commands.
add_library(kiln SHARED)
foreach(folder IN ITEMS api ext driver cli)
  add_subdirectory(${folder})
endforeach()

target_link_libraries(kiln PRIVATE kiln_api kiln_host kiln_opencl kiln_core kiln_program_layer
                                   kiln_base kiln_math)
# Never unloaded: it has threads, and hooks that run at exit.
target_link_options(kiln PRIVATE LINKER:--build-id LINKER:--no-undefined LINKER:-z,nodelete
                                 LINKER:-Bsymbolic-functions)
# A launch passes through small functions in every layer, and they inline only at link time.
if(CMAKE_LINKER_TYPE STREQUAL LLD)
  foreach(layer IN ITEMS kiln_api kiln_host kiln_opencl kiln_core kiln_program_layer)
    target_compile_options(${layer} PRIVATE -flto=thin)
  endforeach()
endif()
add_dependencies(kiln_product kiln)
install(TARGETS kiln DESTINATION lib)
