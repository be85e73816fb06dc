# The example goes beside the package that it imports, in the build's python/ folder.
foreach(file custom_force.py custom_force_cells.py)
  configure_file(${file} ${PROJECT_BINARY_DIR}/python/${file} COPYONLY)
endforeach()
add_custom_target(custom_force_python)
if(extras)
  add_dependencies(custom_force_python kiln_python)
endif()
