# What ./dev install copies. Each binary installs itself where it is defined.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
include(${CMAKE_CURRENT_LIST_DIR}/package/package.cmake)

# A precompiled header depends on the headers of the machine, so each installation writes its own.
install(CODE [[execute_process(COMMAND "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/kiln" prelude
                               COMMAND_ERROR_IS_FATAL ANY)]])
