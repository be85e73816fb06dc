# libkiln, which SYCL programs link, and the commands.
kiln_layer(kiln_api api USES kiln_host kiln_opencl)
target_include_directories(kiln_api PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

add_library(kiln SHARED)
target_link_libraries(kiln PRIVATE kiln_api kiln_host kiln_opencl kiln_core kiln_program_layer kiln_cache
                                   kiln_format kiln_support kiln_math)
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

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
