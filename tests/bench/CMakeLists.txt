# The program that runs the benchmarks, with scripts in place of the benchmarks.
if(extras)
  kiln_test(bench_driver env PYTHONPATH=${PROJECT_SOURCE_DIR}/bench ${extras}/bin/python -B
            ${CMAKE_CURRENT_SOURCE_DIR}/test_driver.py)
endif()
