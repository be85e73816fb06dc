# The back ends that registry.def lists. Nothing else can include their headers.
set(KILN_BACKEND_LAYERS "" CACHE INTERNAL "")

# kiln_backend(LAYER...): makes the layers a part of libkiln.
function(kiln_backend)
  set(KILN_BACKEND_LAYERS ${KILN_BACKEND_LAYERS} ${ARGN} CACHE INTERNAL "")
endfunction()

# kiln_registry(NAME): the objects that list the back ends of the current folder's registry.def.
function(kiln_registry name)
  add_library(${name} OBJECT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/registry.cpp)
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE kiln_device)
endfunction()

kiln_registry(kiln_registry)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS registry.def)
file(STRINGS registry.def names REGEX "^KILN_BACKEND")
list(TRANSFORM names REPLACE "KILN_BACKEND\\((.*)\\)" "\\1")
foreach(name IN LISTS names)
  add_subdirectory(${name})
endforeach()
