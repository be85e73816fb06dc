# libkiln-jit: everything that needs LLVM at run time. Loaded on the first cache miss.
kiln_layer(kiln_jit_objects * */* */*/* PRECOMPILE jit USES kiln_jobs kiln_llvm)

file(GLOB fragments CONFIGURE_DEPENDS */*.cmake)
foreach(fragment IN LISTS fragments)
  include(${fragment})
endforeach()

kiln_module(kiln-jit kiln_jit_objects kiln_base)
