#!/usr/bin/env bash
# Builds FOLDER/source with an installed release, and stores the results in FOLDER.
# usage: ./dev exec tests/compat/make-release.sh INSTALLATION FOLDER
set -euo pipefail
installation=$(realpath "$1") folder=$(realpath "$2")
cxx=$installation/bin/kiln++
toolchain=$(realpath "$(dirname "$("$cxx" -print-prog-name=clang)")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
out=$scratch/files
mkdir -p "$out"/{O0,O2,include}
cd "$folder/source"

# The files must run elsewhere: they use the toolchain's old C library, and name no path.
portable=(--sysroot="$toolchain/x86_64-conda-linux-gnu/sysroot")
flags=("${portable[@]}" -idirafter "$toolchain/include" -DSIDE=released -DOTHER=current -fPIC
  -fstack-protector-strong "-ffile-prefix-map=$installation=kiln"
  "-ffile-prefix-map=$toolchain=toolchain" "-ffile-prefix-map=$PWD=.")
cat >"$scratch/ld.lld" <<'LINKER'
#!/usr/bin/env bash
kept=()
while (($#)); do
  if [[ $1 == -rpath ]]; then shift; else kept+=("$1"); fi
  shift
done
exec ld.lld "${kept[@]}"
LINKER
chmod +x "$scratch/ld.lld"
link=("${portable[@]}" --ld-path="$scratch/ld.lld" -s -pthread -L"$toolchain/lib" -lOpenCL -ldl)

for source in *.cpp; do
  [[ $source != layouts.cpp ]] || continue
  "$cxx" "${flags[@]}" -c "$source" -o "$out/O0/${source%.cpp}.o" -std=c++20 -O0 -g1
  "$cxx" "${flags[@]}" -c "$source" -o "$out/O2/${source%.cpp}.o" -std=c++17 -O2 -fvisibility=hidden
done
llvm-strip --strip-debug "$out"/O?/*.o
"$cxx" "$out"/O2/*.o -rdynamic "${link[@]}" -o "$out/program"
rm "$out"/O?/main.o
"$cxx" "$out"/O0/*.o -shared -Wl,-soname,libreleased.so "${link[@]}" -o "$out/libreleased.so"

cp codelets/*.hpp "$out/include"
"$cxx" --emit-codelet codelets/plain.cpp -o "$out/plain.kcl"
"$cxx" --emit-codelet codelets/calling.cpp -g "-ffile-prefix-map=$PWD=." -o "$out/calling.kcl"

if grep -rlF -e "$installation" -e "$toolchain" -e "$folder" -e "$scratch" "$out"; then
  echo "these files name a path of this machine" >&2
  exit 1
fi
tar -C "$out" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -c . |
  xz -9e >"$folder/binaries.tar.xz"

"$cxx" layouts.cpp -o "$scratch/layouts"
"$scratch/layouts" >"$folder/layouts.txt"
# Kiln's own exports, without the instances of libstdc++'s templates.
llvm-nm -Dj --defined-only "$installation/lib/libkiln.so" | sed 's/@.*//' |
  grep -E '^(__kiln|_Z(T[A-Z]|Tv[0-9n_]+)?NK?4sycl)' | LC_ALL=C sort -u >"$folder/symbols.txt"

echo "Exports that no stored object uses; a header may have no way to reach some:"
llvm-nm -j "$out"/O?/*.o | grep -vxFf - "$folder/symbols.txt" | llvm-cxxfilt
