# What `kiln bundle` needs beyond the product: a small LLVM and Clang, the JIT linked to them, and
# the licence notices. The whole libraries take 230 MB when stripped, and bring ICU with them.
set(shipping ${PROJECT_BINARY_DIR}/lib/kiln/shipping)
set(cut ${PROJECT_SOURCE_DIR}/cmake/cut-library.sh ${CMAKE_CXX_COMPILER} ${LLVM_TOOLS_BINARY_DIR}/llvm-nm)
set(search -L${LLVM_LIBRARY_DIR} -Wl,-rpath,${LLVM_LIBRARY_DIR})
file(GLOB llvm_archives ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(FILTER llvm_archives EXCLUDE REGEX "TableGen|Testing")
file(GLOB clang_archives ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a)
file(GLOB translator_library ${LLVM_LIBRARY_DIR}/libLLVMSPIRVLib.so.${LLVM_VERSION_MAJOR}*)

add_custom_command(OUTPUT ${shipping}/libclang-kiln.so DEPENDS kiln-rtc cmake/cut-library.sh VERBATIM
  COMMAND ${cut} ${shipping}/libclang-kiln.so ${KILN_CLANG_LIBRARY} $<TARGET_FILE:kiln-rtc>
          -- ${search} $<TARGET_FILE:LLVM> ${clang_archives} -lpthread -ldl)
add_custom_command(OUTPUT ${shipping}/libLLVM-kiln.so DEPENDS kiln-jit ${shipping}/libclang-kiln.so VERBATIM
  COMMAND ${cut} ${shipping}/libLLVM-kiln.so $<TARGET_FILE:LLVM> $<TARGET_FILE:kiln-jit>
          $<TARGET_FILE:kiln-rtc> ${shipping}/libclang-kiln.so ${KILN_SPIRV_TRANSLATOR}
          ${translator_library} -- ${search} ${llvm_archives} -lz -lzstd -lrt -lpthread -ldl)
add_custom_target(kiln_cut_libraries DEPENDS ${shipping}/libLLVM-kiln.so)

add_library(kiln_shipping MODULE EXCLUDE_FROM_ALL $<TARGET_OBJECTS:kiln_jit_objects>)
target_link_libraries(kiln_shipping PRIVATE kiln_base ${shipping}/libLLVM-kiln.so)
target_link_options(kiln_shipping PRIVATE LINKER:--build-id LINKER:--no-undefined)
set_target_properties(kiln_shipping PROPERTIES OUTPUT_NAME kiln-jit LIBRARY_OUTPUT_DIRECTORY ${shipping}
                                               INSTALL_RPATH "$ORIGIN;${LLVM_LIBRARY_DIR}")
add_dependencies(kiln_shipping kiln_cut_libraries kiln_product)
install(DIRECTORY ${shipping} DESTINATION lib/kiln USE_SOURCE_PERMISSIONS OPTIONAL)

set(documents ${PROJECT_BINARY_DIR}/share/doc/kiln)
file(COPY ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${documents})
install(DIRECTORY ${documents} DESTINATION share/doc)

# kiln_notice(NAME GLOB...): the notices of what Kiln compiles in or bundles, from the toolchain.
function(kiln_notice name)
  list(TRANSFORM ARGN PREPEND ${LLVM_INSTALL_PREFIX}/share/)
  file(GLOB files ${ARGN})
  if(NOT files)
    message(FATAL_ERROR "The toolchain has no licence notice for ${name}")
  endif()
  file(COPY ${files} DESTINATION ${documents}/notices/${name})
endfunction()

# scripts/keep-notices.sh makes this folder.
if(EXISTS ${LLVM_INSTALL_PREFIX}/share/notices)
  kiln_notice(llvm notices/libllvm19-*/*)
  kiln_notice(clang notices/libclang-cpp19*/*)
  kiln_notice(spirv-llvm-translator notices/libllvmspirv19-*/*)
  kiln_notice(spirv-tools notices/spirv-tools-*/*)
  kiln_notice(tbb notices/tbb-2*/*)
  kiln_notice(sleef notices/sleef-*/*)
  kiln_notice(xxhash notices/xxhash-*/*)
  kiln_notice(zlib notices/libzlib-*/*)
  kiln_notice(zstd notices/zstd-*/*)
  kiln_notice(opencl-headers notices/opencl-headers-*/*)
  kiln_notice(gcc-libraries licenses/libstdc++/* notices/ld_impl_*/COPYING3)
  # These two packages carry only their recipe's licence. Linux's headers each name theirs, the GPL 2.0.
  set(glibc ../x86_64-conda-linux-gnu/sysroot/usr/share/licenses/glibc)
  kiln_notice(glibc-headers ${glibc}/*)
  kiln_notice(linux-headers ${glibc}/COPYING)
  kiln_notice(libdevice notices/cuda-nvvm-tools-*/*)
endif()
