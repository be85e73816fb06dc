"""Kiln and its peers: where each is, how its programs are built, and what they run with."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import compilers
from .compilers import BENCH, ROOT, Compiler

Environment = dict[str, str]


def skip(reason: str) -> None:
    print(f"Skipped: {reason}.\n")


@dataclass(frozen=True)
class Installation:
    """An installation of Kiln, or a build folder, which is laid out like one."""

    prefix: Path
    work: Path
    """Where its programs and objects go."""
    label: str = ""
    """What its contestants' names start with."""

    @cached_property
    def compiler(self) -> Compiler:
        return compilers.kiln_compiler(self.prefix, self.work / "objects/kiln")

    def program(self, name: str) -> Path:
        return self.work / "bin" / name

    def environment(self, device: str, cache: Path) -> Environment:
        # A program that was built on another machine names that machine's folder of libraries.
        libraries = [f"{self.prefix}/lib", os.environ.get("LD_LIBRARY_PATH")]
        return {
            "KILN_DEVICE": device,
            "KILN_CACHE_DIR": f"{cache}/{self.label}kiln",
            "POCL_CACHE_DIR": f"{cache}/{self.label}pocl",
            "CUDA_CACHE_PATH": f"{cache}/{self.label}cuda",
            "LD_LIBRARY_PATH": ":".join(filter(None, libraries)),
        }


@dataclass(frozen=True)
class Peers:
    """Each method that builds a program gives None if it cannot be had."""

    work: Path
    wanted: bool
    may_build: bool

    @cached_property
    def plain(self) -> Compiler:
        return compilers.plain_compiler(toolchain(), self.work / "objects/plain")

    @cached_property
    def dpcpp_prefix(self) -> Path:
        if named := os.environ.get("KILN_DPCPP"):
            return Path(named)
        packages = BENCH / "dpcpp.yml"
        digest = subprocess.check_output(["cksum", packages], text=True).split()[0]
        data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
        prefix = Path(data) / f"kiln/dpcpp-{digest}"
        if self.may_build:
            create = [ROOT / "scripts/create-environment.sh", packages, prefix]
            subprocess.run(create, stdout=sys.stderr, check=False)
        return prefix

    @property
    def dpcpp_drivers(self) -> str:
        return f"{self.dpcpp_prefix}/etc/OpenCL/vendors"

    def dpcpp(self) -> Compiler | None:
        if not self.wanted:
            return None
        if not (self.dpcpp_prefix / "bin/icpx").exists():
            skip(f"DPC++ is not in {self.dpcpp_prefix}")
            return None
        return compilers.dpcpp_compiler(self.dpcpp_prefix, self.work / "objects/dpcpp")

    def dpcpp_environment(self, cache: Path) -> Environment:
        return {
            # By default it rounds large ranges up, and is several times slower on the 2D kernels.
            "SYCL_DISABLE_PARALLEL_FOR_RANGE_ROUNDING": "1",
            "OCL_ICD_VENDORS": self.dpcpp_drivers,
            "ONEAPI_DEVICE_SELECTOR": "opencl:cpu",
            "SYCL_CACHE_PERSISTENT": "1",
            "SYCL_CACHE_DIR": f"{cache}/dpcpp",
            # Its run-time compiler looks for the C++ library where its driver would.
            "PATH": f"{self.dpcpp_prefix}/bin:{os.environ['PATH']}",
        }

    def with_clang(self, name: str, sources: Sequence[Path], *flags: str) -> Path | None:
        return self._program(
            name, lambda path: self.plain.link(path, self.plain.compile(sources, *flags), *flags)
        )

    def with_opencl(self, name: str, sources: Sequence[Path]) -> Path | None:
        return self._program(
            name, lambda path: self.plain.link(path, self.plain.compile(sources), "-lOpenCL")
        )

    def with_dpcpp(self, name: str, source: Path, harness: Sequence[Path] = ()) -> Path | None:
        if not (dpcpp := self.dpcpp()):
            return None
        return self._program(
            name,
            lambda path: dpcpp.link(path, dpcpp.compile([source]) + self.plain.compile(harness)),
        )

    def with_nvcc(
        self, name: str, source: Path, harness: Sequence[Path], *libraries: str
    ) -> Path | None:
        named = os.environ.get("KILN_NVCC") or shutil.which("nvcc")
        nvcc = Path(named or "/usr/local/cuda/bin/nvcc")

        def build(path: Path) -> None:
            if not nvcc.exists():
                skip("there is no nvcc; KILN_NVCC names one")
                return
            objects = compilers.cuda_compiler(nvcc, self.work / "objects/cuda").compile([source])
            objects += self.plain.compile(harness)
            self.plain.link(path, objects, *libraries, *compilers.cuda_link_flags(nvcc))

        return self._program(name, build)

    def _program(self, name: str, build: Callable[[Path], None]) -> Path | None:
        if not self.wanted:
            return None
        path = self.work / "bin" / name
        try:
            if self.may_build:
                build(path)
        except subprocess.CalledProcessError:
            path.unlink(missing_ok=True)
        if not path.exists():
            skip(f"{name} has not been built")
            return None
        return path


def toolchain() -> Path:
    if not (named := os.environ.get("KILN_TOOLCHAIN")):
        sys.exit("bench: this suite needs KILN_TOOLCHAIN, the folder of Kiln's toolchain")
    return Path(named)


def opencl_environment(device: str, cache: Path) -> Environment:
    """Shows the ICD loader that one driver."""
    driver = "libnvidia-opencl.so.1"
    if device == "pocl":
        driver = f"{toolchain()}/etc/OpenCL/vendors/pocl.icd"
    cached = {"POCL_CACHE_DIR": f"{cache}/pocl"}
    return {"OCL_ICD_VENDORS": driver, "OCL_ICD_FILENAMES": driver, **cached}
