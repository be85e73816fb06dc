# What ./dev install copies. Each binary installs itself where it is defined.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/kiln)
include(${CMAKE_CURRENT_LIST_DIR}/package/package.cmake)
