"""The suite that times whole processes: compilers, and the programs that they make."""

import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .compilers import BENCH, Command
from .contest import Run
from .contestants import Environment, skip
from .results import Key
from .tables import Column, Table

FURTHER = 100
"""Each further kernel's cost is the difference between files of 1 and of 101, over 100."""
SMALL_FILE, LARGE_FILE = 11, 1001
ONE_KERNEL = "compile_and_link_one_kernel"
COLD_PROCESS = "process_with_empty_cache"


@dataclass(frozen=True)
class Entrant:
    run: Run
    name: str
    compiler: Command
    environment: Callable[[Path], Environment]

    def program(self, kernels: int) -> Path:
        return self.run.scratch / f"{self.name}-{kernels}"

    def time(self, command: Command, **variables: str) -> float | None:
        return self.run.time(self.name, command, self.environment(self.run.cache) | variables)

    def compile(self, kernels: int, **variables: str) -> float | None:
        source = BENCH / "latency/many_kernels.cpp"
        command = [*self.compiler, f"-DKERNELS={kernels}", source, "-o", self.program(kernels)]
        return self.time(command, **variables)

    def start(self, kernels: int) -> float | None:
        return self.time([self.program(kernels), str(kernels)])

    def add(self, benchmark: str, seconds: float | None) -> None:
        if seconds is not None:
            self.run.results.add(self.name, benchmark, seconds)

    def add_further(self, benchmark: str, many: float | None, benchmark_of_one: str) -> None:
        one = self.run.results.figures.get(Key(self.name, "plain", benchmark_of_one))
        if many is not None and one and one.best is not None:
            self.add(benchmark, (many - one.best) / FURTHER)


def text_bytes(program: Path) -> int:
    sections = subprocess.check_output(["llvm-size", "-A", program], text=True).split()
    return int(sections[sections.index(".text") + 1])


def time_compiling(entrant: Entrant) -> None:
    entrant.run.empty_cache()
    entrant.add("first_compile_and_link", entrant.compile(1))
    entrant.add("compile_and_link_with_no_cache", entrant.compile(1, KILN_CACHE_MAX_MB="0"))
    for _ in range(1 if entrant.name == "dpcpp" else 3):
        entrant.add(ONE_KERNEL, entrant.compile(1))
    entrant.add_further("compile_each_further_kernel", entrant.compile(FURTHER + 1), ONE_KERNEL)


def time_starting(entrant: Entrant) -> None:
    for _ in range(3):
        entrant.run.empty_cache()
        entrant.add(COLD_PROCESS, entrant.start(1))
    for _ in range(10):
        entrant.add("process_with_warm_cache", entrant.start(1))
    # By whole processes, since DPC++ builds all of a file's kernels at the first launch.
    entrant.run.empty_cache()
    many = entrant.start(FURTHER + 1)
    entrant.add_further("each_further_kernel_with_empty_cache", many, COLD_PROCESS)


def latency(run: Run) -> None:
    if not (run.options.may_build and run.options.may_run):
        skip("latency compiles and runs in one go")
        return
    kilns = {
        kiln: Entrant(
            run, f"{kiln.label}kiln", kiln.compiler.command, partial(kiln.environment, "host")
        )
        for kiln in run.installations
    }
    peers = []
    if dpcpp := run.peers.dpcpp():
        peers.append(Entrant(run, "dpcpp", dpcpp.command, run.peers.dpcpp_environment))

    def entrants() -> list[Entrant]:
        return [kilns[kiln] for kiln in run.installations] + peers

    for _ in run.rounds(2):
        for entrant in entrants():
            time_compiling(entrant)
    for entrant in kilns.values():
        entrant.compile(SMALL_FILE)
        entrant.compile(LARGE_FILE)

    if shutil.which("llvm-size"):
        for entrant in entrants():
            growth = text_bytes(entrant.program(FURTHER + 1)) - text_bytes(entrant.program(1))
            run.results.add(
                entrant.name, "host_code_for_each_further_kernel", growth / FURTHER, "size"
            )
    else:
        skip("the size of host code needs llvm-size")

    for _ in run.rounds(5):
        for entrant in entrants():
            time_starting(entrant)
        for kiln in run.installations:
            for size in (SMALL_FILE, LARGE_FILE):
                run.empty_cache()
                command: Command = [kilns[kiln].program(size), str(SMALL_FILE)]
                run.record(f"{kiln.label}among{size}", command, kiln.environment("host", run.cache))

    large, small = (Column(f"{n:,} kernels", f"among{n}") for n in (LARGE_FILE, SMALL_FILE))
    run.tables += [
        Table("Compiling and starting", "cost", Column("Kiln", "kiln"), Column("DPC++", "dpcpp")),
        Table("A kernel's first launch, by the size of its file", "cost", large, small),
    ]
