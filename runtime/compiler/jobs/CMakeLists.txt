# What the runtime asks of its compilers, and what they answer. Nothing here needs LLVM.
kiln_layer(kiln_jobs USES kiln_base)
