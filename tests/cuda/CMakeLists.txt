# The CUDA back end's logic, against a driver that has two pretend GPUs.
add_library(fake_cuda SHARED fake_driver.cpp)
target_include_directories(fake_cuda PUBLIC $<TARGET_PROPERTY:kiln_cuda,INCLUDE_DIRECTORIES>)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET default
                                           LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

kiln_program(test_cuda interop.cpp launches.cpp memory.cpp)
target_link_libraries(test_cuda PRIVATE kiln_test_main fake_cuda)

# Preloading keeps a real driver out.
set(with_fake env LD_PRELOAD=$<TARGET_FILE:fake_cuda>)
kiln_test(fake_cuda.backend ${with_fake} KILN_DEVICE=cuda $<TARGET_FILE:test_cuda>)
kiln_test(fake_cuda.managed ${with_fake} KILN_DEVICE=cuda KILN_SHARED_MEMORY=managed
          $<TARGET_FILE:test_cuda> --run_test=@managed)
kiln_program(cuda_start start.cpp)
target_link_libraries(cuda_start PRIVATE fake_cuda)
kiln_test(fake_cuda.start ${CMAKE_CURRENT_SOURCE_DIR}/start.sh $<TARGET_FILE:fake_cuda>
          $<TARGET_FILE:cuda_start> $<TARGET_FILE:pretend_nvidia> ${PROJECT_BINARY_DIR}/bin/kiln++)
kiln_test(fake_cuda.listing ${CMAKE_CURRENT_SOURCE_DIR}/listing.sh $<TARGET_FILE:fake_cuda>
          $<TARGET_FILE:kiln_cli>)
