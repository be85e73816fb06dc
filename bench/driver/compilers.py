"""The compilers that build the contestants' programs, and a build that skips what is current."""

import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parents[1]
ROOT = BENCH.parent
HEADERS = (*BENCH.rglob("*.hpp"), *(ROOT / "examples/custom_force").rglob("*.hpp"))
OPTIMIZED = ("-O2", "-std=c++20")

Command = Sequence[str | Path]


def update(output: Path, command: Command, inputs: Sequence[Path]) -> None:
    """Runs `command -o output`, unless that very command made it after the inputs last changed."""
    words = [str(word) for word in (*command, "-o", output)]
    stamp, text = output.with_name(output.name + ".command"), repr(words)
    if output.exists() and stamp.exists() and stamp.read_text() == text:
        made = output.stat().st_mtime_ns
        if all(each.stat().st_mtime_ns <= made for each in inputs):
            return
    print(f"building {output}", file=sys.stderr)
    output.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(words, check=True, stdout=sys.stderr)
    stamp.write_text(text)


@dataclass(frozen=True)
class Compiler:
    command: Command
    folder: Path
    """Where its objects go."""
    parts: Sequence[Path] = ()
    """Its own files that an object depends on."""

    def compile(self, sources: Sequence[Path], *flags: str) -> list[Path]:
        def compile_one(source: Path) -> Path:
            output = self.folder / f"{source.relative_to(ROOT)}.o"
            command = [*self.command, *flags, f"-I{ROOT}/examples", "-c", source]
            update(output, command, [source, *HEADERS, *self.parts])
            return output

        with ThreadPoolExecutor(int(os.environ.get("KILN_JOBS") or os.cpu_count() or 1)) as pool:
            return list(pool.map(compile_one, sources))

    def link(self, program: Path, objects: Sequence[Path], *flags: str) -> None:
        update(program, [*self.command, *objects, *flags], objects)


def kiln_compiler(prefix: Path, folder: Path) -> Compiler:
    parts = [prefix / "bin/kiln++", prefix / "lib/libkiln-plugin.so"]
    parts += (prefix / "include").resolve().rglob("*.*")
    return Compiler([prefix / "bin/kiln++", *OPTIMIZED], folder, parts)


def plain_compiler(toolchain: Path, folder: Path) -> Compiler:
    """The toolchain's Clang. Its C library is old enough for any peer to link its objects."""
    return Compiler([toolchain / "bin/clang++", *OPTIMIZED, *search_flags(toolchain)], folder)


def dpcpp_compiler(prefix: Path, folder: Path) -> Compiler:
    """Precise, because Kiln follows Clang's default, and DPC++'s default is fast maths."""
    target = "x86_64-conda-linux-gnu"
    flags = ["-fsycl", "-fp-model=precise", f"--gcc-toolchain={prefix}", "-target", target]
    flags += [f"--sysroot={prefix}/{target}/sysroot", *OPTIMIZED, *search_flags(prefix)]
    return Compiler([prefix / "bin/icpx", *flags], folder)


def cuda_compiler(nvcc: Path, folder: Path) -> Compiler:
    architecture = os.environ.get("KILN_CUDA_ARCH") or "sm_90"
    flags = ["-O3", "-std=c++20", f"-arch={architecture}", "--expt-relaxed-constexpr"]
    return Compiler([nvcc, *flags], folder)


def cuda_link_flags(nvcc: Path) -> list[str]:
    """For the plain compiler, which built the harness."""
    libraries = nvcc.resolve().parents[1] / "lib64"
    flags = ["-fuse-ld=lld", f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-static-libstdc++"]
    return [*flags, "-Wl,--allow-shlib-undefined", "-lcudart_static", "-ldl", "-lrt", "-pthread"]


def search_flags(prefix: Path) -> list[str]:
    libraries = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    return [f"-isystem{prefix}/include", *libraries, "-Wno-unused-command-line-argument"]
