# Everything that needs no SYCL: files, boxes, cell lists and command lines.
add_library(custom_force_host STATIC
  particles/box.cpp particles/cell_list.cpp particles/comment_line.cpp particles/lattice.cpp
  particles/reader.cpp command_line.cpp lines.cpp rows.cpp table_file.cpp text.cpp)
target_link_libraries(custom_force_host PRIVATE Threads::Threads)
kiln_precompile(custom_force_host standard)
target_include_directories(custom_force_host INTERFACE ${PROJECT_SOURCE_DIR}/examples)

# The formulas, the kernels and the reports, which the other examples use too.
add_library(custom_force_device STATIC
  calculation.cpp energy_function.cpp options.cpp potential.cpp report.cpp)
kiln_compile_with_kiln(custom_force_device)
target_link_libraries(custom_force_device PUBLIC custom_force_host)

kiln_program(custom_force main.cpp)
target_link_libraries(custom_force PRIVATE custom_force_device)
