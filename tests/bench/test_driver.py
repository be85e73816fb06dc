"""The benchmarks' driver reads rows, compares them, takes turns and reports failures."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from driver.compilers import BENCH, update
from driver.results import Results
from driver.tables import Column, Table, quantity

SPEED = Table("Kernels", "speed", Column("Kiln", "kiln"), Column("Peer", "peer"), "(?!launch)")


def results_of(**rows: str) -> Results:
    results = Results()
    for contestant, text in rows.items():
        results.add_rows(contestant, text.replace(" ", "\t").replace(";", "\n"))
    return results


class Tables(unittest.TestCase):
    def test_a_row_has_the_best_sample_its_spread_the_ratio_and_the_rate(self) -> None:
        results = results_of(
            kiln="device Abacus;a plain 3e-3;a plain 2e-3 4e6 bytes;a plain 9;b plain 1;launch x 1",
            peer="a plain 16e-3;b plain 0.5",
            peak="bytes plain 1 8e9 bytes;flop32 plain 1 2e9 flop32;flop64 plain 1 1e9 flop64",
        )
        lines = SPEED.markdown(results).splitlines()
        self.assertEqual(lines[0], "### Kernels, on Abacus")
        self.assertEqual(lines[4], "| a | 2 ms | 50% | 16 ms | | 8.00 | 2.0 GB/s | 25% |")
        self.assertEqual(lines[5], "| b | 1 s | | 500 ms | | 0.500 | | |")
        self.assertEqual(lines[7], "Geometric mean of 2 ratios: **2.00**. Lowest: 0.500 (b).")

    def test_one_wrong_result_or_an_absent_peer_leaves_no_ratio(self) -> None:
        results = results_of(kiln="a plain 1;a plain wrong;b plain 1", peer="a plain 2")
        self.assertEqual(SPEED.ratios(results), {})
        self.assertIn("| a | WRONG | | 2 s | | |\n| b | 1 s | | skipped |", SPEED.markdown(results))

    def test_other_output_is_refused(self) -> None:
        with self.assertRaisesRegex(ValueError, "not a row"):
            results_of(kiln="hello")

    def test_rounding_may_change_the_unit(self) -> None:
        self.assertEqual(quantity(0.9996e-3, "-"), "1 ms")
        self.assertEqual(quantity(0.9994e-3, "-"), "999 us")


class Processes(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.log = self.folder / "log"
        for name in ("new", "old"):
            self.write(f"{name}/lib/libkiln.so", "")

    def write(self, name: str, script: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def compare(self, new: str, old: str) -> subprocess.CompletedProcess[str]:
        """Runs the cpu suite, whose programs are these scripts."""
        note = f'echo "$1 $(basename "${{LD_LIBRARY_PATH%%/lib*}}")" >> {self.log}'
        self.write("new/bench/bin/bench_kiln", f"{note}\n{new}")
        self.write("new/bench/baseline/bin/bench_kiln", f"{note}\n{old}")
        arguments = ["cpu", "--run-only", "--rounds", "2", "--baseline", "old", "dot"]
        return subprocess.run(
            [sys.executable, "-B", BENCH / "run.py", *arguments],
            cwd=self.folder,
            env=os.environ | {"KILN_BUILD_DIR": "new"},
            capture_output=True,
            text=True,
        )

    def test_a_baseline_takes_turns_and_is_compared(self) -> None:
        rows = r"printf 'dot\tplain\t%s\nlaunch\tplain\t%s\n' "
        done = self.compare(rows + "1 3", rows + "2 4")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(self.log.read_text(), "dot new\ndot old\ndot old\ndot new\n")
        self.assertIn("| dot | 1 s | 0% | 2 s | 0% | 2.00 |", done.stdout)
        stored = json.loads((self.folder / "new/bench/cpu.json").read_text())
        self.assertEqual([t["ratios"] for t in stored["tables"]], [{"dot": 2}, {"launch": 0.75}])
        self.assertEqual(stored["figures"][0]["samples"], [1, 1])

    def test_a_crash_fails_the_run(self) -> None:
        done = self.compare("true", "kill -SEGV $$")
        self.assertEqual(done.returncode, 1)
        self.assertIn("**baseline-kiln failed", done.stdout)

    def test_a_file_is_built_again_when_its_input_or_its_command_changes(self) -> None:
        compiler = self.write("compiler", f'echo "$1" >> {self.log}; touch "$3"')
        output = self.folder / "output"
        for flag in "aab":
            update(output, [compiler, flag], [compiler])
        os.utime(output, (0, 0))
        update(output, [compiler, "b"], [compiler])
        self.assertEqual(self.log.read_text().split(), ["a", "b", "b"])


if __name__ == "__main__":
    unittest.main()
