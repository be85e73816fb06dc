# The tests of `./dev test-slow`: the ways to install Kiln.
slow_test(conda ${CMAKE_CURRENT_SOURCE_DIR}/installation.sh conda)
slow_test(clone ${CMAKE_CURRENT_SOURCE_DIR}/installation.sh clone)

if(TARGET kiln_wheel)
  add_dependencies(kiln_slow_tests kiln_wheel)
  slow_test(wheel ${CMAKE_CURRENT_SOURCE_DIR}/wheel.sh ${PROJECT_BINARY_DIR} ${extras}/bin/python
            ${LLVM_INSTALL_PREFIX})
endif()
