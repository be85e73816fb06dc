# libkiln-rtc: Clang inside the process. Loaded for the first codelet that is not in the cache.
kiln_layer(kiln_rtc_objects USES kiln_jobs kiln_clang kiln_outline)
kiln_module(kiln-rtc kiln_rtc_objects kiln_outline kiln_base)
