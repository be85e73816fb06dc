# Recorded graphs and their fusion, as a user's program meets them on each device.
kiln_device_suite(replay recording.cpp fusion.cpp)
target_compile_options(test_replay PRIVATE -UNDEBUG -g1)
kiln_test(replay.separate_memory env KILN_DEVICE=pocl KILN_SEPARATE_MEMORY=1
          $<TARGET_FILE:test_replay> --run_test=recording)

kiln_program(fused_sequences sequences.cpp)
kiln_device_test(sequences $<TARGET_FILE:fused_sequences> 0 40)
kiln_run_lines(replay *.test)
