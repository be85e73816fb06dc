# Everything that needs no device: formulas, files, cell lists and the command line.
add_library(custom_force_host STATIC
  formula/codegen.cpp formula/derivative.cpp formula/expression.cpp formula/parser.cpp
  formula/potential.cpp particles/cell_list.cpp particles/comment_line.cpp particles/lattice.cpp
  particles/reader.cpp options.cpp text.cpp)
target_include_directories(custom_force_host INTERFACE ${PROJECT_SOURCE_DIR}/examples)

# The kernels and the reports, which the Python and MPI examples use too.
add_library(custom_force_device STATIC calculation.cpp report.cpp)
kiln_compile_with_kiln(custom_force_device)
target_link_libraries(custom_force_device PUBLIC custom_force_host)

kiln_program(custom_force main.cpp)
target_link_libraries(custom_force PRIVATE custom_force_device)
