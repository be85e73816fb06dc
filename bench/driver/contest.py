"""One run of a suite: builds its programs, collects their figures and reports them."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from .compilers import Command
from .contestants import Environment, Installation, Peers, skip
from .results import Results
from .tables import Column, Table

BASELINE = "baseline-"


@dataclass(frozen=True)
class Options:
    build: Path
    baseline: Path | None = None
    kernels: Sequence[str] = ()
    rounds: int | None = None
    may_build: bool = True
    may_run: bool = True

    @property
    def work(self) -> Path:
        return self.build / "bench"


@dataclass
class Run:
    options: Options
    scratch: Path
    results: Results = field(default_factory=Results)
    tables: list[Table] = field(default_factory=list)
    failed: bool = False

    def __post_init__(self) -> None:
        options = self.options
        self.kiln = Installation(options.build, options.work)
        self.installations = [self.kiln]
        if options.baseline:
            baseline = Installation(options.baseline, options.work / "baseline", BASELINE)
            self.installations.append(baseline)
        self.peers = Peers(options.work, not options.baseline, options.may_build)
        self.cache = options.work / "cache"
        """The contestants keep their caches here, never in the user's."""

    def empty_cache(self) -> None:
        self.cache = self.scratch / "cache"
        if self.cache.exists():
            shutil.rmtree(self.cache)
        self.cache.mkdir(mode=0o700)

    def build(self, program: str, sources: Sequence[Path]) -> str:
        """Builds a program with each installation."""
        if self.options.may_build:
            for kiln in self.installations:
                kiln.compiler.link(kiln.program(program), kiln.compiler.compile(sources))
        return program

    def has_device(self, device: str, **variables: str) -> bool:
        if not self.options.may_run:
            return False
        environment = os.environ | self.kiln.environment(device, self.cache) | variables
        command: Command = [self.kiln.prefix / "bin/kiln", "devices"]
        status = subprocess.run(command, env=environment, capture_output=True).returncode
        if status > 0:
            skip(f"there is no {device} device")
        # After a crash the benchmarks run, and report their failure.
        return status <= 0

    def rounds(self, usual: int) -> Iterator[int]:
        """Each round reverses the installations, so that neither always runs first."""
        for index in range((self.options.rounds or usual) if self.options.may_run else 0):
            yield index
            self.installations.reverse()

    def execute(
        self, contestant: str, command: Command, environment: Environment, *, log: bool = False
    ) -> subprocess.CompletedProcess[str]:
        """`log` captures the standard error as well as the output."""
        stderr = subprocess.PIPE if log else None
        done = subprocess.run(
            command, env=os.environ | environment, stdout=subprocess.PIPE, stderr=stderr, text=True
        )
        if done.returncode != 0:
            sys.stderr.write(done.stderr or "")
            print(f"**{contestant} failed or got a wrong result.**\n")
            self.failed = True
        return done

    def time(self, contestant: str, command: Command, environment: Environment) -> float | None:
        """The whole process's wall time, if it succeeds."""
        start = time.perf_counter()
        done = self.execute(contestant, command, environment)
        return time.perf_counter() - start if done.returncode == 0 else None

    def record(self, contestant: str, command: Command, environment: Environment) -> None:
        """Keeps the rows that the command prints."""
        self.results.add_rows(contestant, self.execute(contestant, command, environment).stdout)

    def record_kiln(
        self, contestant: str, device: str, program: str, *arguments: str, **variables: str
    ) -> None:
        for kiln in self.installations:
            environment = kiln.environment(device, self.cache) | variables
            self.record(kiln.label + contestant, [kiln.program(program), *arguments], environment)

    def comparisons(self) -> list[Table]:
        """The suite's tables; with a baseline, that takes the second column of each."""
        tables = [table for table in self.tables if table.rows(self.results)]
        if not self.options.baseline:
            return tables
        distinct: dict[tuple[object, ...], Table] = {}
        for table in tables:
            ours = table.ours
            theirs = Column("Baseline", BASELINE + ours.contestant, ours.variant)
            title = table.title.partition(" beside ")[0]
            key = (theirs, *table.rows(self.results))
            distinct.setdefault(key, replace(table, title=title, theirs=theirs))
        return list(distinct.values())

    def report(self, path: Path) -> None:
        """Prints the tables, and writes them and every sample to `path` as JSON."""
        tables = self.comparisons()
        for table in tables:
            print(table.markdown(self.results))
        ratios = [
            {
                "title": table.title,
                "kind": table.kind,
                "ours": vars(table.ours),
                "theirs": vars(table.theirs),
                "ratios": table.ratios(self.results),
            }
            for table in tables
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({**self.results.as_json(), "tables": ratios}, indent=1) + "\n")
