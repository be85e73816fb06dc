#!/usr/bin/env bash
# A CMake launcher that runs kiln++ in place of the configured compiler, through ccache if present.
# usage: replace-compiler.sh KILN++ COMPILER ARGS...
kiln=$1
shift 2
if command -v ccache >/dev/null; then
  CCACHE_COMPILERTYPE=clang CCACHE_COMPILERCHECK=content \
    CCACHE_EXTRAFILES=${kiln%/bin/*}/lib/libkiln-plugin.so exec ccache "$kiln" "$@"
fi
exec "$kiln" "$@"
