# What ./dev install copies. Each binary installs itself where it is defined.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/kiln)
include(${CMAKE_CURRENT_LIST_DIR}/package/package.cmake)

# A precompiled header names the files that it came from, so each installation writes its own.
install(CODE [[execute_process(COMMAND "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/kiln" prelude
                               COMMAND_ERROR_IS_FATAL ANY)]])
