# Makes records from Clang's IR, for the plugin and for the compiler of text.
kiln_layer(kiln_outline PRECOMPILE clang USES kiln_base kiln_llvm)
