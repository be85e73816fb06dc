# The compilers. Of these layers, libkiln sees only `jobs` and the device library.
foreach(layer IN ITEMS jobs devicelib outline jit text)
  add_subdirectory(${layer})
endforeach()
