# The layers of the runtime, lowest first. The back ends come after `src`, whose classes their
# interoperability reaches into.
foreach(layer IN ITEMS base compiler program device memory launch schedule)
  add_subdirectory(${layer})
endforeach()
