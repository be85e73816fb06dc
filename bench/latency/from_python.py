"""Times a launch, and new CUDA text to a result, from Python. usage: from_python.py kiln|cupy"""

import importlib
import sys
import time
from collections.abc import Callable
from types import ModuleType

import numpy as np

TEXT = """extern "C" __global__ void add(float* x, float a) { x[threadIdx.x] += %d * a; }"""
SIZE = 64
TEXTS = 8
LAUNCHES = 5000

Launch = Callable[[], None]


def with_kiln(kiln: ModuleType) -> tuple[Callable[[str], Launch], Callable[[], float]]:
    values = kiln.Array.zeros(SIZE, np.float32)
    one = np.float32(1)

    def build(text: str) -> Launch:
        kernel = kiln.Source(text, cuda=True).kernel("add")
        return lambda: kernel(SIZE, SIZE, values, one)

    return build, lambda: float(values.numpy()[0])


def with_cupy(cupy: ModuleType) -> tuple[Callable[[str], Launch], Callable[[], float]]:
    values = cupy.zeros(SIZE, np.float32)
    one = np.float32(1)

    def build(text: str) -> Launch:
        kernel = cupy.RawKernel(text, "add")
        return lambda: kernel((1,), (SIZE,), (values, one))

    return build, lambda: float(values.get()[0])


def main(library: str) -> int:
    start_up = with_kiln if library == "kiln" else with_cupy
    build, read = start_up(importlib.import_module(library))
    expected = read()

    def report(name: str, start: float, steps: int = 1) -> bool:
        is_right = read() == expected
        seconds = (time.perf_counter() - start) / steps
        print(name, "plain", seconds if is_right else "wrong", sep="\t")
        return is_right

    results = []
    for factor in range(1, TEXTS + 1):
        start = time.perf_counter()
        launch = build(TEXT % factor)
        launch()
        expected += factor
        results.append(report("first_text_to_result" if factor == 1 else "text_to_result", start))
    for _ in range(10):
        start = time.perf_counter()
        for _ in range(LAUNCHES):
            launch()
        expected += TEXTS * LAUNCHES
        results.append(report("launch", start, LAUNCHES))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
