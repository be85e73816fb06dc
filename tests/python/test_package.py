"""Tests `import kiln` on the default device."""

import ctypes
import gc
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import kiln

SOURCE = kiln.Source(r"""
#define ID sycl::khr::this_nd_item<1>().get_global_id(0)
struct pair { float weight; int count; };
double shaped(const double* inputs, double* derivatives);
template <class T> KILN_KERNEL void scale(T* x, T a) { x[ID] *= a; }
KILN_KERNEL void shift(float* to, const float* from, const float* more) {
  to[ID] += 1;
  to[ID] = from[ID] + (more ? more[ID] : 0);
}
KILN_KERNEL void weigh(pair* pairs, pair by) {
  pairs[ID].weight *= by.weight + pairs[ID].count + by.count;
}
struct view { float* data; long n; };
KILN_KERNEL void measure(long* out, view v) { *out = v.data ? -1 : v.n; }
KILN_KERNEL void slopes(double* x) { const double own = x[ID]; shaped(&own, &x[ID]); }
KILN_KERNEL void gather(float* total, const float* x, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += x[i];
  if (sum != n) printf("%f\n", sum);
  *total += sum / n;
}
KILN_KERNEL void check(const int* x) { assert(x[ID] == 0); }
KILN_KERNEL void await_flag(int* flags) {
  using flag = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::system>;
  flag(flags[0]).store(1);
  while (flag(flags[1]).load() == 0) {}
}
""")
SCALE = SOURCE.kernel("scale<float>")


class Tensor:
    """Offers an array through DLPack alone, as PyTorch does."""

    def __init__(self, array: np.ndarray) -> None:
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def floats(count: int = 8) -> np.ndarray:
    return np.arange(count, dtype=np.float32)


def doubled_sum(kernel: kiln.Kernel, count: int) -> float:
    x = floats(count)
    kernel(count, 1, x, 2)
    return float(x.sum())


class Launches(unittest.TestCase):
    def test_a_numpy_array_has_its_result_when_the_launch_returns(self) -> None:
        for factor in (2.0, 2, np.float32(2), np.int8(2), kiln.specialized(2.0)):
            x = floats()
            SCALE(8, 4, x, factor)
            assert_array_equal(x, 2 * floats())
        SCALE(np.int64(8), [4], Tensor(x), 0.5)
        assert_array_equal(x, floats())
        SCALE(0, 1, floats(0), 1)

    def test_every_type_of_number_passes(self) -> None:
        for name, dtype in (("signed char", "i1"), ("unsigned long", "u8"), ("sycl::half", "f2")):
            x = np.arange(4, dtype=dtype)
            SOURCE.kernel(f"scale<{name}>")(4, 2, x, 3)
            assert_array_equal(x, [0, 3, 6, 9])
        x = np.ones(1, np.uint64)
        SOURCE.kernel("scale<unsigned long>")(1, 1, x, 2**64 - 1)
        self.assertEqual(x[0], 2**64 - 1)

    def test_arguments_may_be_one_array_or_read_only_or_none(self) -> None:
        x, constant = floats(), floats()
        constant.flags.writeable = False
        SOURCE.kernel("shift")(4, 2, x[4:], x[4:], constant)
        assert_array_equal(x, [0, 1, 2, 3, 5, 7, 9, 11])
        for source in (constant, Tensor(constant)):
            x[:] = 0
            SOURCE.kernel("shift")(8, 2, x, source, None)
            assert_array_equal(x, constant)

    def test_structures_pass_as_arrays_and_as_values(self) -> None:
        pairs = np.array([(1, 2), (3, 4)], [("weight", "f4"), ("count", "i4")])
        on_device = kiln.Array(pairs)
        for array in (pairs, on_device):
            SOURCE.kernel("weigh")(2, 1, array, np.array((0.5, 10), pairs.dtype))
            assert_array_equal(np.asarray(array)["weight"], [12.5, 43.5])

    def test_a_structure_may_hold_a_pointer(self) -> None:
        class View(ctypes.Structure):
            _fields_ = (("data", ctypes.c_void_p), ("n", ctypes.c_long))

        for view in (View(None, 7), np.array((0, 7), [("data", np.uintp), ("n", "i8")])):
            out = np.zeros(1, np.int64)
            SOURCE.kernel("measure")(1, 1, out, view)
            self.assertEqual(out[0], 7)

    def test_an_array_of_numbers_is_checked_as_a_structures_members(self) -> None:
        length = kiln.Source("""struct v { float x, y; };
            KILN_KERNEL void length(float* out, v a) { *out = a.x * a.x + a.y * a.y; }""")
        out = np.zeros(1, np.float32)
        length.kernel("length")(1, 1, out, np.array([3, 4], np.float32))
        self.assertEqual(out[0], 25)
        for wrong in (np.array([3, 4], np.int32), np.array([3.0])):
            with self.assertRaisesRegex(TypeError, "the kernel has"):
                length.kernel("length")(1, 1, out, wrong)

    def test_a_structure_of_the_right_size_and_other_members_is_refused(self) -> None:
        right = np.zeros(1, [("weight", "f4"), ("count", "i4")])
        for members in ([("count", "i4"), ("weight", "f4")], [("both", [("each", "f4", 2)])]):
            wrong = np.zeros(1, members)
            for arguments in (
                (wrong, right[0]),
                (kiln.Array(wrong), right[0]),
                (right, wrong[0]),
                (right, kiln.specialized(wrong[0])),
            ):
                with self.assertRaisesRegex(TypeError, "at byte [04] the kernel has"):
                    SOURCE.kernel("weigh")(1, 1, *arguments)

    def test_an_array_outlives_the_launches_that_wait_behind_a_graphs_printing(self) -> None:
        total = kiln.Array.zeros(1, np.float32)
        ones = kiln.Array(np.ones(1 << 20, np.float32))
        graph = kiln.Graph(lambda: SOURCE.kernel("gather")(1, 1, total, ones, len(ones)))
        for _ in range(20):
            graph.launch()
        graph = ones = None
        gc.collect()
        self.assertEqual(total.numpy()[0], 20)

    def test_cuda_text_has_its_dimensions_macros_and_shared_memory(self) -> None:
        kernel = kiln.Source(
            """#include "row.h"
            __global__ void flip(int* x) {
              extern __shared__ int row[];
              row[threadIdx.x] = x[blockIdx.y * WIDTH + threadIdx.x];
              __syncthreads();
              x[blockIdx.y * WIDTH + threadIdx.x] = row[last - threadIdx.x];
            }""",
            cuda=True,
            defines={"WIDTH": 3},
            headers={"row.h": "constexpr int last = WIDTH - 1;"},
        ).kernel("flip")
        self.assertEqual(kernel.parameters, [("x", "int *", 8)])
        x = np.arange(6, dtype=np.int32).reshape(2, 3)
        kernel(x.shape, (1, 3), x, local_memory=12)
        assert_array_equal(x, [[2, 1, 0], [5, 4, 3]])

    def test_a_formula_links_into_a_kernel(self) -> None:
        line = kiln.Spline([0, 2, 4], [(0, 2)])
        formula = pickle.loads(pickle.dumps(kiln.Formula("x^2 + f(x)", functions={"f": line})))
        self.assertEqual(formula.names, ["x"])
        assert_allclose([formula.evaluate(x=1), formula.derivative("x", x=1)], [3, 4])
        x = np.array([0.5, 1.5])
        SOURCE.kernel("slopes", formula.source("shaped", ["x"], ["x"]))(2, 1, x)
        assert_allclose(x, [3, 5])

    def test_a_device_array_follows_its_uses_on_other_queues_and_outlives_them(self) -> None:
        x, y = kiln.Array(floats()), kiln.Array.zeros(8, np.float32, kiln.Queue())
        for _ in range(10):
            SCALE(8, 4, x, 2, queue=kiln.Queue())
        SOURCE.kernel("shift")(8, 4, y, x, kiln.Array(floats()))
        del x
        gc.collect()
        assert_array_equal(y.numpy(), 1025 * floats())
        y.set(7)
        assert_array_equal(y, [7] * 8)

    def test_a_graph_fuses_keeps_its_arrays_and_is_updated(self) -> None:
        x, seen = kiln.Array(floats()), floats()

        def step(factor: float) -> None:
            SCALE(8, 4, x, factor)
            SOURCE.kernel("shift")(8, 4, x, x, None)

        graph = kiln.Graph(lambda: step(2))
        self.assertEqual(graph.kernel_count, 1)
        graph.launch()
        graph.update(lambda: step(10))
        graph.launch()
        reading = kiln.Graph(lambda: SOURCE.kernel("shift")(8, 4, seen, x, floats()))
        gc.collect()
        reading.launch()
        assert_array_equal(seen, 21 * floats() + 11)
        with self.assertRaisesRegex(ValueError, "while a graph is recording"):
            kiln.Graph(x.numpy)
        with self.assertRaises(ZeroDivisionError):
            kiln.Graph(lambda: step(1 / 0))
        assert_array_equal(x, 20 * floats() + 11)

    def test_a_bad_argument_raises_an_error_that_names_it(self) -> None:
        constant = floats()
        constant.flags.writeable = False
        for error, message, arguments in (
            (
                TypeError,
                "'x', has the type 'float .' and cannot take this 'double",
                [np.ones(8), 1],
            ),
            (ValueError, "'x'.* not contiguous", [floats(16)[::2], 1]),
            (ValueError, "'x'.* not contiguous", [Tensor(floats(16)[::2]), 1]),
            (ValueError, "'x'.* read-only", [constant, 1]),
            (ValueError, "'x'.* read-only", [Tensor(constant), 1]),
            (TypeError, "'x'.* byte order", [floats().astype(">f4"), 1]),
            (TypeError, "'x'.* list; pass an array", [[1.0], 1]),
            (TypeError, "'a'.* str", [floats(), "1"]),
            (TypeError, "'a'.* ndarray", [floats(), np.ones(1, np.int32)]),
            (TypeError, "takes 2 arguments.* none for 'a'", [floats()]),
        ):
            with self.assertRaisesRegex(error, message):
                SCALE(8, 4, *arguments)
        for name, dtype in (("int", "i4"), ("long", "i8"), ("unsigned", "u4"), ("size_t", "u8")):
            kernel, limits = SOURCE.kernel(f"scale<{name}>"), np.iinfo(dtype)
            for inside, outside in ((limits.min, limits.min - 1), (limits.max, limits.max + 1)):
                x = np.ones(1, dtype)
                kernel(1, 1, x, inside)
                self.assertEqual(x[0], inside)
                with self.assertRaisesRegex(OverflowError, f"'a'.* cannot hold {outside}"):
                    kernel(1, 1, x, outside)
        with self.assertRaisesRegex(TypeError, "'a'.* float"):
            SOURCE.kernel("scale<int>")(1, 1, np.ones(1, np.int32), 1.5)
        for sizes, message in (((8, 3), "not a multiple"), ((-8, 4), "whole numbers, not -8")):
            with self.assertRaisesRegex(ValueError, message):
                SCALE(*sizes, floats(), 1)

    def test_a_compilers_or_a_kernels_failure_raises_and_the_queue_goes_on(self) -> None:
        with self.assertRaisesRegex(kiln.BuildError, "mine.cpp:1:.*'oops'"):
            kiln.Source("int f() { return oops; }", name="mine.cpp")
        with self.assertRaisesRegex(kiln.BuildError, "column 3"):
            kiln.Formula("x+*")
        with self.assertRaisesRegex(ValueError, "shift"):
            SOURCE.kernel("shfit")
        x = kiln.Array([0, 0, 1, 0], np.int32)
        SOURCE.kernel("check")(4, 2, x)
        with self.assertRaisesRegex(kiln.KernelError, r"'check' failed in work-item \(2\)"):
            x.numpy()
        assert_array_equal(x, [0, 0, 1, 0])


def has_own_memory() -> bool:
    return kiln.default_queue().device.is_gpu or "KILN_SEPARATE_MEMORY" in os.environ


class Process(unittest.TestCase):
    def test_an_array_on_a_cpu_is_shared_through_dlpack(self) -> None:
        if has_own_memory():
            self.skipTest("NumPy cannot reach the device's memory")
        x = kiln.Array(floats().reshape(2, 4))
        view = np.from_dlpack(x)
        SCALE(8, 4, x, 2)
        del x
        gc.collect()
        SCALE(8, 4, view, 3)
        assert_array_equal(view, 6 * floats().reshape(2, 4))

    def test_another_thread_runs_while_a_launch_waits(self) -> None:
        if has_own_memory():
            self.skipTest("the kernel works on a copy")
        flags = np.zeros(2, np.int32)
        waiter = threading.Thread(target=SOURCE.kernel("await_flag"), args=(1, 1, flags))
        waiter.start()
        while flags[0] == 0:
            pass
        flags[1] = 1
        waiter.join()
        self.assertEqual(doubled_sum(SCALE, 4), 12)

    def test_a_graph_keeps_its_arrays_while_another_thread_updates_it(self) -> None:
        count = 1 << 23  # NumPy unmaps an array this large, so a late write would crash.
        total = np.zeros(1, np.float32)

        def step() -> None:
            SCALE(count, 64, np.zeros(count, np.float32), 2)
            SOURCE.kernel("gather")(1, 1, total, np.ones(1, np.float32), 1)

        graph = kiln.Graph(step)
        updater = threading.Thread(target=lambda: [graph.update(step) for _ in range(30)])
        updater.start()
        for _ in range(30):
            graph.launch()
        updater.join()
        self.assertEqual(total[0], 30)

    def test_python_exits_while_a_daemon_thread_launches(self) -> None:
        program = """if True:
            import threading, kiln
            nothing = kiln.Source("KILN_KERNEL void nothing() {}").kernel("nothing")
            started = threading.Event()
            def work():
                while True:
                    nothing(1, 1), kiln.default_queue().wait(), started.set()
            threading.Thread(target=work, daemon=True).start()
            started.wait()"""
        self.assertEqual(subprocess.run([sys.executable, "-c", program], check=False).returncode, 0)

    def test_a_kernel_goes_to_other_processes(self) -> None:
        self.assertEqual(doubled_sum(SCALE, 4), 12)
        survives_fork = kiln.default_queue().device.platform == "Kiln host"
        for method in ("spawn", "fork") if survives_fork else ("spawn",):
            with multiprocessing.get_context(method).Pool(2) as pool:
                self.assertEqual(pool.starmap(doubled_sum, [(SCALE, 2), (SCALE, 3)]), [2, 6])


if __name__ == "__main__":
    unittest.main()
