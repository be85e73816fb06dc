# A libkiln with one more back end, and the suites of other folders run on that back end's devices.
kiln_registry(test_registry)
add_library(vault OBJECT vault.cpp)
target_link_libraries(vault PRIVATE kiln_host)
kiln_runtime_library(kiln-vault test_registry vault)

foreach(suite IN ITEMS runtime work extensions)
  kiln_test(backend.${suite} env LD_PRELOAD=$<TARGET_FILE:kiln-vault> KILN_DEVICE=vault
            DEVICES_IN_PLATFORM=2 $<TARGET_FILE:test_${suite}>)
endforeach()
kiln_test(backend.graphs env LD_PRELOAD=$<TARGET_FILE:kiln-vault> KILN_DEVICE=vault
          $<TARGET_FILE:command_graphs> 1000 100)
