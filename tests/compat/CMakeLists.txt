# What each release built, against today's library and mixed with today's objects. A release is a
# folder that make-release.sh has filled; the target kiln_compat builds all that its tests need.
add_custom_target(kiln_compat)
find_program(KILN_NM llvm-nm HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

# compat_link(FILE INPUT...): kiln++ links the inputs in exactly this order.
function(compat_link file)
  set(inputs ${ARGN})
  list(FILTER inputs EXCLUDE REGEX "^-")
  add_custom_command(OUTPUT ${built}/${file} DEPENDS ${inputs} ${objects} ${objects}_main kiln
                     COMMAND kiln++ ${ARGN} -rdynamic ${KILN_OPENCL_LOADER} -ldl -o ${built}/${file}
                     COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${name} PRIVATE ${built}/${file})
endfunction()

# compat_run(TEST PROGRAM ARGUMENT...): runs a program on each device.
function(compat_run test)
  kiln_device_test(compat.${release}.${test} env KILN_RELEASE_FILES=${stored}
                   LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/lib:${LLVM_LIBRARY_DIR}:${stored} ${ARGN})
endfunction()

function(compat_release folder)
  cmake_path(GET folder FILENAME release)
  set(name compat_${release})
  set(built ${CMAKE_CURRENT_BINARY_DIR}/${release})
  set(stored ${built}/stored)
  add_custom_target(${name} ALL)
  add_dependencies(kiln_compat ${name})

  set(archive ${folder}/binaries.tar.xz)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${archive})
  if(${archive} IS_NEWER_THAN ${stored}/program)
    file(REMOVE_RECURSE ${stored})
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${stored} TOUCH)
  endif()
  file(GLOB old_plain ${stored}/O0/*.o)
  file(GLOB old_optimized ${stored}/O2/*.o)

  # The release's sources with today's headers. At -O0 each inline function is a symbol, and the
  # linker gives both sides the first copy that it meets.
  set(objects ${name}_objects)
  file(GLOB sources ${folder}/source/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(layouts|main).cpp$")
  add_library(${objects} OBJECT ${sources})
  add_library(${objects}_main OBJECT ${folder}/source/main.cpp)
  add_executable(${name}_layouts ${folder}/source/layouts.cpp)
  foreach(target IN ITEMS ${objects} ${objects}_main ${name}_layouts)
    kiln_compile_with_kiln(${target})
    target_compile_definitions(${target} PRIVATE SIDE=current OTHER=released)
    target_compile_options(${target} PRIVATE -O0 -UNDEBUG -fstack-protector-strong)
    target_include_directories(${target} SYSTEM PRIVATE ${KILN_OPENCL_INCLUDE})
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
  endforeach()
  add_dependencies(${name} ${name}_layouts)
  set(new $<TARGET_OBJECTS:${objects}>)
  set(main $<TARGET_OBJECTS:${objects}_main>)

  compat_link(old_objects_first ${old_plain} ${new} ${main})
  compat_link(new_objects_first ${new} ${main} ${old_plain})
  compat_link(optimized_objects ${old_optimized} ${new} ${main})
  compat_link(old_library ${new} ${main} ${stored}/libreleased.so)
  compat_link(libcurrent.so -shared ${new})

  compat_run(program ${stored}/program released)
  compat_run(new_library ${stored}/program ${built}/libcurrent.so released current)
  foreach(mixture IN ITEMS old_objects_first new_objects_first optimized_objects old_library)
    compat_run(${mixture} ${built}/${mixture} released current)
  endforeach()

  set(compare ${CMAKE_CURRENT_SOURCE_DIR}/interface.sh)
  kiln_test(compat.${release}.symbols ${compare} symbols ${folder} ${KILN_NM} $<TARGET_FILE:kiln>)
  kiln_test(compat.${release}.layouts ${compare} layouts ${folder} $<TARGET_FILE:${name}_layouts>)
endfunction()

file(GLOB archives CONFIGURE_DEPENDS */binaries.tar.xz)
foreach(archive IN LISTS archives)
  cmake_path(GET archive PARENT_PATH folder)
  compat_release(${folder})
endforeach()

# The object is the release's, so its source is here only to be linted.
add_library(compat_reducer_source OBJECT EXCLUDE_FROM_ALL reducer/released.cpp)
kiln_compile_with_kiln(compat_reducer_source)
kiln_program(compat_reducer reducer/main.cpp)
target_link_libraries(compat_reducer PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/reducer/released.o)
kiln_device_test(compat.reducer env KILN_SEPARATE_MEMORY=1 $<TARGET_FILE:compat_reducer>)
