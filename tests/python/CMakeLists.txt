# The Python package, on each device and on the pretend CUDA driver.
if(NOT extras)
  return()
endif()
set_target_properties(kiln_python PROPERTIES EXCLUDE_FROM_ALL OFF)

set(python PYTHONPATH=${PROJECT_BINARY_DIR}/python ${extras}/bin/python -B)
kiln_device_test(python_package env ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_package.py)
if(pocl IN_LIST KILN_REQUIRED_DEVICES)
  kiln_test(python_package.separate_memory env KILN_DEVICE=pocl KILN_SEPARATE_MEMORY=1 ${python}
            ${CMAKE_CURRENT_SOURCE_DIR}/test_package.py Launches)
endif()
kiln_test(python_package.fake_cuda env LD_PRELOAD=$<TARGET_FILE:fake_cuda> KILN_DEVICE=cuda ${python}
          ${CMAKE_CURRENT_SOURCE_DIR}/test_cuda.py)
