#!/usr/bin/env python3
"""Runs the benchmarks beside their peers and prints Markdown tables. ./dev bench calls this."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from driver.compilers import ROOT
from driver.contest import Options, Run
from driver.suites import SUITES

NOTES = """
With no suite, all run. Kernels, such as nbody or launch_waited, limit the cpu and gpu suites.
KILN_BUILD_DIR names the build folder or the installation to measure. Its bench/ receives the
programs, and every sample in SUITE.json. KILN_DPCPP names a DPC++ environment (else one is
installed), KILN_NVCC an nvcc, and KILN_CUDA_ARCH the GPU that it builds for (sm_90).
"""


def parse() -> tuple[list[str], Options]:
    listing = "".join(f"  {name:16}{summary}\n" for name, (_, summary) in SUITES.items())
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        epilog=f"suites:\n{listing}{NOTES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="SUITE|KERNEL")
    parser.add_argument("--rounds", type=int, metavar="N", help="how often each contestant runs")
    parser.add_argument(
        "--baseline", type=Path, metavar="PREFIX", help="another Kiln, in place of the peers"
    )
    steps = parser.add_mutually_exclusive_group()
    steps.add_argument("--build-only", action="store_true", help="build the programs and stop")
    steps.add_argument("--run-only", action="store_true", help="run them, with no compiler")
    given = parser.parse_intermixed_args()
    if given.rounds is not None and given.rounds < 1:
        parser.error("--rounds must be at least 1")

    build = Path(os.environ.get("KILN_BUILD_DIR") or ROOT / "build").resolve()
    baseline = given.baseline and given.baseline.resolve()
    for prefix in filter(None, (build, baseline)):
        if not (prefix / "lib/libkiln.so").exists():
            parser.error(f"{prefix} holds no Kiln")
    kernels = [name for name in given.names if name not in SUITES]
    suites = [name for name in given.names if name in SUITES]
    options = Options(
        build, baseline, kernels, given.rounds, not given.run_only, not given.build_only
    )
    return suites or (["cpu", "gpu"] if kernels else list(SUITES)), options


def main() -> int:
    suites, options = parse()
    failed = False
    for name in suites:
        with tempfile.TemporaryDirectory() as scratch:
            run = Run(options, Path(scratch))
            try:
                SUITES[name][0](run)
            except (OSError, ValueError, subprocess.CalledProcessError) as error:
                print(f"**{name} stopped: {error}**\n")
                run.failed = True
            if options.may_run:
                run.report(options.work / f"{name}.json")
        failed |= run.failed
        sys.stdout.flush()
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
