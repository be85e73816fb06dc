# The tests of `./dev test-slow`: both ways to install Kiln.
slow_test(conda ${CMAKE_CURRENT_SOURCE_DIR}/installation.sh conda)
slow_test(clone ${CMAKE_CURRENT_SOURCE_DIR}/installation.sh clone)
