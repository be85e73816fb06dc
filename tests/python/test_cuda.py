"""Tests what passes through DLPack on CUDA, against the pretend driver."""

import ctypes
import unittest
import weakref

import numpy as np

import kiln

DRIVER = ctypes.CDLL("libcuda.so.1")
TOUCH = kiln.Source("__global__ void touch(float* x) { *x = 1; }", cuda=True).kernel("touch")


class Tensor:
    """Stands for another library's array on a GPU, and notes the streams that it is asked for."""

    def __init__(self, array: kiln.Array) -> None:
        self.array = array
        self.streams: list[int] = []

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.array.__dlpack_device__()

    def __dlpack__(self, stream: int) -> object:
        self.streams.append(stream)
        return self.array.__dlpack__(stream=stream)


class Cuda(unittest.TestCase):
    def test_a_tensor_is_ordered_before_the_programs_stream_and_kept_until_it_is_done(self) -> None:
        tensor = Tensor(kiln.Array.zeros(1, np.float32))
        self.assertEqual(tensor.__dlpack_device__(), (2, 0))
        stream = ctypes.c_void_p()
        self.assertEqual(DRIVER.cuStreamCreate(ctypes.byref(stream), 0), 0)
        queue = kiln.Queue(cuda_stream=stream.value)
        TOUCH(1, 1, tensor, queue=queue)
        self.assertEqual(tensor.streams, [stream.value])
        memory = weakref.ref(tensor.array)
        del tensor
        self.assertIsNotNone(memory())
        queue.wait()
        self.assertIsNone(memory())

    def test_a_graph_follows_the_librarys_stream_at_each_launch(self) -> None:
        tensor = Tensor(kiln.Array.zeros(1, np.float32, kiln.Queue()))
        graph = kiln.Graph(lambda: TOUCH(1, 1, tensor))
        graph.launch()
        graph.launch()
        self.assertEqual(len(tensor.streams), 3)

    def test_the_buffer_protocol_of_an_array_on_a_gpu_is_not_used(self) -> None:
        class WithBuffer(Tensor, bytearray):
            pass

        tensor = WithBuffer(kiln.Array.zeros(1, np.float32))
        TOUCH(1, 1, tensor)
        self.assertEqual(len(tensor.streams), 1)

    def test_an_array_on_another_gpu_is_refused(self) -> None:
        other = kiln.Array.zeros(1, np.float32, kiln.Queue(kiln.devices()[1]))
        for array in (other, Tensor(other)):
            with self.assertRaisesRegex(ValueError, "on another device"):
                TOUCH(1, 1, array, queue=kiln.default_queue())


if __name__ == "__main__":
    unittest.main()
