# The library's side of the API, and the commands.
foreach(folder IN ITEMS api ext formula driver cli)
  add_subdirectory(${folder})
endforeach()
