# libkiln, which SYCL programs link: every layer, the back ends and their registry.
set(KILN_LIBRARY_LAYERS kiln_formula kiln_ext kiln_api ${KILN_BACKEND_LAYERS} kiln_schedule kiln_launch kiln_memory
                        kiln_device kiln_program_layer kiln_lifecycle kiln_base)

# kiln_runtime_library(NAME REGISTRY...): the layers, with the objects that list the back ends.
function(kiln_runtime_library name)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  add_library(${name} SHARED)
  target_link_libraries(${name} PRIVATE ${ARGN} ${KILN_LIBRARY_LAYERS} kiln_math)
  # Never unloaded: it has threads, and hooks that run at exit.
  target_link_options(${name} PRIVATE LINKER:--build-id LINKER:--no-undefined LINKER:-z,nodelete
                                      LINKER:-Bsymbolic-functions LINKER:--version-script=${exports})
  set_target_properties(${name} PROPERTIES LINK_DEPENDS ${exports})
endfunction()

kiln_runtime_library(kiln kiln_registry)
add_dependencies(kiln_core kiln)
install(TARGETS kiln DESTINATION lib)

# A launch passes through small functions in every layer, and they inline only at link time.
if(CMAKE_LINKER_TYPE STREQUAL LLD)
  foreach(layer IN LISTS KILN_LIBRARY_LAYERS)
    if(NOT layer MATCHES "^kiln_(base|ext|formula|.*_interop)$")
      target_compile_options(${layer} PRIVATE -flto=thin)
    endif()
  endforeach()
endif()
