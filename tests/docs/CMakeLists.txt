# Builds and runs the manual's samples, and compares their output with what the page shows.
foreach(page getting-started codelets text-kernels cuda formulas graphs debugging migrating)
  kiln_test(docs.${page} ${CMAKE_CURRENT_SOURCE_DIR}/samples.sh
            ${PROJECT_SOURCE_DIR}/docs/${page}.md ${PROJECT_BINARY_DIR}/bin)
endforeach()
