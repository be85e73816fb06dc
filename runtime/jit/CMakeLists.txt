# libkiln-jit: everything that needs LLVM at run time. Loaded on the first cache miss.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true * */*)
kiln_layer(kiln_jit_objects . ${folders} USES kiln_llvm)

file(GLOB fragments CONFIGURE_DEPENDS */*.cmake)
foreach(fragment IN LISTS fragments)
  include(${fragment})
endforeach()
