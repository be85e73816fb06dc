# The layers of the runtime, lowest first.
foreach(layer IN ITEMS base compiler program core backends/host backends/opencl)
  add_subdirectory(${layer})
endforeach()
