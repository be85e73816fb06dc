# Builds and runs the manual's samples, and compares their output with what the page shows.
set(pages getting-started codelets text-kernels cuda formulas graphs debugging migrating)
if(EXISTS ${PROJECT_BINARY_DIR}/share/doc/kiln/notices)
  list(APPEND pages shipping)
endif()
if(extras)
  list(APPEND pages python)
endif()
list(APPEND KILN_TEST_ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
foreach(page IN LISTS pages)
  kiln_test(docs.${page} ${CMAKE_CURRENT_SOURCE_DIR}/samples.sh ${PROJECT_SOURCE_DIR}/docs/${page}.md
            ${PROJECT_BINARY_DIR}/bin:${PROJECT_BINARY_DIR}/extras/bin)
endforeach()
