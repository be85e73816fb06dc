kiln_layer(kiln_host native PRECOMPILE device USES kiln_memory TBB::tbb)
target_compile_definitions(kiln_host PRIVATE KILN_VERSION="${PROJECT_VERSION}")
kiln_backend(kiln_host)
