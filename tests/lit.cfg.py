"""How LLVM's lit runs a file's RUN lines: in one bash, with %t an empty folder."""

import os
import subprocess
from pathlib import Path

import lit.formats

SKIPPED = 77

config, lit_config = globals()["config"], globals()["lit_config"]
build = Path(lit_config.params["build"])
tests = Path(__file__).parent

config.name = "Kiln"
config.suffixes = [".cl", ".cpp", ".ll", ".test"]
config.test_format = lit.formats.ShTest(
    execute_external=True, preamble_commands=["rm -rf %t && mkdir %t"]
)
config.test_source_root = str(tests)
config.test_exec_root = str(build / "tests")
config.environment = {**os.environ, **config.environment}

# A test with a line "REQUIRES: nvidia" is skipped where there is no such device.
for device in ("intel", "nvidia"):
    probe = [tests / "support/on-device.sh", build / "bin/kiln", device, "optional", "true"]
    if subprocess.run(probe, capture_output=True, check=False).returncode != SKIPPED:
        config.available_features.add(device)
