# Lists the project's source in compile_commands.json, for clang-tidy.
kiln_program(package_squares EXCLUDE_FROM_ALL project/squares.cpp)

find_program(KILN_OTHER_COMPILER NAMES g++ ${CMAKE_CXX_COMPILER} DOC "A compiler other than kiln++")
kiln_test(package ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}
          ${KILN_OTHER_COMPILER})

if(EXISTS ${PROJECT_BINARY_DIR}/share/doc/kiln/notices)
  set_target_properties(kiln_shipping PROPERTIES EXCLUDE_FROM_ALL OFF)
  kiln_test(bundle ${CMAKE_CURRENT_SOURCE_DIR}/bundle.sh ${PROJECT_BINARY_DIR} ${LLVM_INSTALL_PREFIX})
endif()
