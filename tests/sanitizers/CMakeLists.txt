# The runtime and its suites, built again under sanitizers. Only the address sanitizer's are slow.

# build_again(COPY ORIGINAL...): COPY compiles the originals' sources, with ${flags} added.
function(build_again copy)
  foreach(original IN LISTS ARGN)
    get_target_property(folder ${original} SOURCE_DIR)
    get_target_property(sources ${original} SOURCES)
    list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/]")
    target_sources(${copy} PRIVATE ${sources})
    foreach(property IN ITEMS COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
      set_property(TARGET ${copy} APPEND PROPERTY ${property}
                   $<TARGET_PROPERTY:${original},${property}>)
    endforeach()
  endforeach()
  target_compile_options(${copy} PRIVATE ${flags} -O1 -fno-lto -g1 -UNDEBUG)
  target_link_options(${copy} PRIVATE ${flags})
  set_target_properties(${copy} PROPERTIES EXCLUDE_FROM_ALL ${is_slow} EXPORT_COMPILE_COMMANDS OFF)
  if(is_slow)
    add_dependencies(kiln_slow_tests ${copy})
  endif()
endfunction()

function(sanitizer_test name)
  if(is_slow)
    slow_test(${name} ${ARGN})
  else()
    kiln_test(${name} ${ARGN})
  endif()
endfunction()

# The compilers in libkiln-jit and kiln-rtc stay as they are, like the LLVM that they call.
function(sanitize kind is_slow)
  set(flags ${ARGN} -fno-sanitize-recover=all)
  add_library(kiln_${kind} STATIC)
  build_again(kiln_${kind} kiln_registry ${KILN_LIBRARY_LAYERS})
  kiln_precompile(kiln_${kind} standard ALONE)
  target_link_libraries(kiln_${kind} PRIVATE kiln_math TBB::tbb ${CMAKE_DL_LIBS})

  # A program that links this finds all it needs there, and the linker drops libkiln.
  add_library(kiln-${kind} SHARED EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  set_target_properties(kiln-${kind} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(kiln-${kind} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,kiln_${kind}>)
  target_link_options(kiln-${kind} PRIVATE $<TARGET_PROPERTY:kiln,LINK_OPTIONS> LINKER:-z,undefs)

  set(rules ${CMAKE_CURRENT_SOURCE_DIR}/${kind}.supp)
  list(APPEND KILN_TEST_ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1
       LSAN_OPTIONS=suppressions=${rules}
       TSAN_OPTIONS=allocator_may_return_null=1:suppressions=${rules})
  # A system's driver may use RTLD_DEEPBIND, as Intel's for GPUs does, and the sanitizers refuse that.
  # Nor can they see how the threads of Intel's CPU runtime wait for each other.
  list(APPEND KILN_TEST_ENVIRONMENT OCL_ICD_FILENAMES=
       OCL_ICD_VENDORS=${LLVM_INSTALL_PREFIX}/etc/OpenCL/vendors/pocl.icd)
  foreach(suite IN ITEMS core program runtime extensions replay driver_faults)
    set(copy test_${suite}_${kind})
    add_executable(${copy})
    build_again(${copy} test_${suite})
    target_link_libraries(${copy} PRIVATE kiln_test_main)
    if(suite MATCHES "core|program")
      target_link_libraries(${copy} PRIVATE kiln_${kind})
    else()
      kiln_compile_with_kiln(${copy})
      target_link_libraries(${copy} PRIVATE kiln-${kind} ${KILN_OPENCL_LOADER})
    endif()
    if(suite MATCHES "runtime|extensions|replay")
      foreach(device IN LISTS KILN_REQUIRED_DEVICES)
        sanitizer_test(${kind}.${suite}.${device} env KILN_DEVICE=${device} $<TARGET_FILE:${copy}>)
      endforeach()
    else()
      sanitizer_test(${kind}.${suite} ${copy})
    endif()
  endforeach()
  add_executable(command_graphs_${kind})
  build_again(command_graphs_${kind} command_graphs)
  kiln_compile_with_kiln(command_graphs_${kind})
  target_link_libraries(command_graphs_${kind} PRIVATE kiln-${kind})
  sanitizer_test(${kind}.graphs env -u KILN_DEVICE $<TARGET_FILE:command_graphs_${kind}> 400 200)
  sanitizer_test(${kind}.separate_memory env KILN_DEVICE=pocl KILN_SEPARATE_MEMORY=1
            $<TARGET_FILE:test_runtime_${kind}>)
endfunction()

if(pocl IN_LIST KILN_REQUIRED_DEVICES)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  sanitize(address ON -fsanitize=address,undefined)
  sanitize(thread OFF -fsanitize=thread)
endif()
