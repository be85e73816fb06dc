"""The suites. Each builds its contestants, runs them in turn and names its tables."""

import importlib.util
import re
import sys
from collections.abc import Callable
from functools import partial
from itertools import cycle

from .compilers import BENCH, ROOT, Command
from .contest import Run
from .contestants import opencl_environment, skip
from .latency import latency
from .tables import PEAK, Column, Table

HARNESS = (
    BENCH / "harness/harness.cpp",
    BENCH / "kernels/benchmarks.cpp",
    ROOT / "examples/custom_force/particles/box.cpp",
    ROOT / "examples/custom_force/particles/cell_list.cpp",
    ROOT / "examples/custom_force/particles/lattice.cpp",
    ROOT / "examples/custom_force/text.cpp",
)
KERNELS = BENCH / "kernels/sycl.cpp"
EXTENSIONS = (
    BENCH / "kernels/kiln.cpp",
    ROOT / "examples/custom_force/energy_function.cpp",
    ROOT / "examples/custom_force/potential.cpp",
)
NEW_TEXT = BENCH / "latency/new_text.cpp"
TUNABLE = ("convolution", "nonbonded", "nearest_centre")

KILN = Column("Kiln", "kiln")
INLINE = Column("Inline", "kiln")
FORMULA = Column("Codelet", "kiln", "formula")
DPCPP = Column("DPC++", "dpcpp")
CUDA = Column("CUDA", "cuda")


def kernel_tables(peer: Column) -> list[Table]:
    return [
        Table("Kernels", "speed", KILN, peer, "(?!launch)"),
        Table("Launches", "cost", KILN, peer, "launch"),
    ]


def specialisation_tables(peer: Column, by_hand: Column) -> list[Table]:
    names = "|".join(TUNABLE)
    linked = Column("Linked", "kiln", "linked")
    explicit = Column("Explicit", "kiln", "explicit")
    return [
        Table("No specialisation", "speed", Column("KILN_ADAPT off", "unadapted"), peer, names),
        Table("Automatic specialisation", "speed", Column("Automatic", "kiln"), peer, names),
        Table("Explicit specialisation", "speed", explicit, peer, names),
        Table("A linked function beside the same code inline", "speed", linked, INLINE),
        Table("A typed formula beside one written by hand", "speed", FORMULA, by_hand),
    ]


def cpu(run: Run) -> None:
    names = run.options.kernels
    program = run.build("bench_kiln", [KERNELS, *HARNESS])
    flags = ("-O3", "-march=native", "-ffp-contract=fast", "-pthread")
    peak = run.peers.with_clang("bench_peak", [BENCH / "harness/peak.cpp"], *flags)
    peer = run.peers.with_dpcpp("bench_dpcpp", KERNELS, HARNESS)
    for _ in run.rounds(3):
        if peak:
            run.record(PEAK, [peak], {})
        run.record_kiln("kiln", "host", program, *names)
        if peer:
            run.record("dpcpp", [peer, *names], run.peers.dpcpp_environment(run.cache))
    run.tables += kernel_tables(DPCPP)


def opencl_cpu(device: str, run: Run) -> None:
    names = run.options.kernels
    program = run.build("bench_kiln", [KERNELS, *HARNESS])
    peer = run.peers.with_dpcpp("bench_dpcpp", KERNELS, HARNESS)
    # Intel's runtime comes with DPC++.
    drivers = {"OCL_ICD_VENDORS": run.peers.dpcpp_drivers} if device == "intel" else {}
    if not run.has_device(device, **drivers):
        return
    for _ in run.rounds(3):
        run.record_kiln("kiln", device, program, *names, **drivers)
        if peer:
            run.record("dpcpp", [peer, *names], run.peers.dpcpp_environment(run.cache))
    run.tables += kernel_tables(DPCPP)


def beside_opencl(device: str, run: Run) -> None:
    names = ("triad", "launch_waited", "launch_streamed")
    program = run.build("bench_kiln", [KERNELS, *HARNESS])
    peer = run.peers.with_opencl("bench_opencl", [BENCH / "kernels/opencl.cpp", *HARNESS])
    if not run.has_device(device):
        return
    for _ in run.rounds(3):
        run.record_kiln("kiln", device, program, *names)
        if peer:
            run.record("opencl", [peer, *names], opencl_environment(device, run.cache))
    opencl = Column("OpenCL", "opencl")
    run.tables += [
        Table("Triad beside plain OpenCL", "speed", KILN, opencl, "triad"),
        Table("Launches beside plain OpenCL", "cost", KILN, opencl, "launch"),
    ]


def specialisation(run: Run) -> None:
    program = run.build("bench_kiln_extended", [KERNELS, *HARNESS, *EXTENSIONS])
    plain = run.build("bench_kiln", [KERNELS, *HARNESS])
    peer = run.peers.with_dpcpp("bench_dpcpp", KERNELS, HARNESS)
    for _ in run.rounds(3):
        run.record_kiln("kiln", "host", program, *TUNABLE, "pair_forces")
        run.record_kiln("unadapted", "host", plain, *TUNABLE, KILN_ADAPT="0")
        if peer:
            run.record("dpcpp", [peer, *TUNABLE], run.peers.dpcpp_environment(run.cache))
    run.tables += specialisation_tables(DPCPP, INLINE)


def beside_cuda(run: Run, name: str, *libraries: str) -> None:
    """Runs latency/NAME.cpp and latency/NAME.cu, as NAME and cuda_NAME, with empty caches."""
    source = BENCH / f"latency/{name}.cpp"
    program = run.build(f"bench_{name}", [source])
    peer = run.peers.with_nvcc(f"bench_cuda_{name}", source.with_suffix(".cu"), [], *libraries)
    if not run.has_device("nvidia"):
        return
    for _ in run.rounds(2):
        run.empty_cache()
        run.record_kiln(name, "nvidia", program)
        if peer:
            run.record(f"cuda_{name}", [peer], {"CUDA_CACHE_DISABLE": "1"})


def gpu_texts(run: Run) -> None:
    beside_cuda(run, "cuda_texts", "-lnvrtc")
    columns = Column("Kiln", "cuda_texts"), Column("NVRTC", "cuda_cuda_texts")
    run.tables += [
        Table("Ten CUDA texts", "speed", *columns, "(?!to_)"),
        Table("From the texts to their results", "cost", *columns, "to_"),
    ]


def gpu(run: Run) -> None:
    names = run.options.kernels
    program = run.build("bench_kiln_extended", [KERNELS, *HARNESS, *EXTENSIONS])
    peer = run.peers.with_nvcc("bench_cuda", BENCH / "kernels/cuda.cu", HARNESS)
    if not names:
        beside_cuda(run, "around_kernels")
        around = Column("Kiln", "around_kernels"), Column("CUDA", "cuda_around_kernels")
        run.tables.append(Table("Around the kernels", "cost", *around))
    if not run.has_device("nvidia"):
        return
    for _ in run.rounds(2):
        run.record_kiln("kiln", "nvidia", program, *names)
        if peer:
            run.record("cuda", [peer, *names], {})
        if not names:
            run.record_kiln("unadapted", "nvidia", program, *TUNABLE, KILN_ADAPT="0")
    cub = Table("sycl::reduction beside CUB", "speed", KILN, Column("CUB", "cuda", "cub"), "dot")
    run.tables += [*kernel_tables(CUDA), cub, *specialisation_tables(CUDA, CUDA)]


def codelets(run: Run) -> None:
    program = run.build("bench_new_text", [NEW_TEXT])
    peer = run.peers.with_dpcpp("bench_new_text_dpcpp", NEW_TEXT)
    for _ in run.rounds(2):
        run.empty_cache()
        run.record_kiln("kiln", "host", program)
        run.record_kiln("again", "host", program)
        if peer:
            run.record("dpcpp", [peer], run.peers.dpcpp_environment(run.cache))
    seen, new = Column("Seen", "again"), Column("New", "kiln")
    run.tables += [
        Table("New text to a result on the CPU", "speed", KILN, DPCPP, ".*result"),
        Table("Text that an earlier run compiled", "cost", seen, new, ".*result"),
    ]


def gpu_codelets(run: Run) -> None:
    program = run.build("bench_new_text", [NEW_TEXT])
    peer = run.peers.with_nvcc("bench_nvrtc", BENCH / "latency/nvrtc.cu", [], "-lnvrtc")
    if not run.has_device("nvidia"):
        return
    for _ in run.rounds(2):
        run.empty_cache()
        run.record_kiln("kiln", "nvidia", program)
        if peer:
            run.record("nvrtc", [peer], {"CUDA_CACHE_DISABLE": "1"})
    title = "New text to PTX and to a result on the GPU"
    run.tables.append(Table(title, "cost", KILN, Column("NVRTC", "nvrtc")))


def memory(run: Run) -> None:
    program = run.build("bench_codelet_memory", [BENCH / "latency/codelet_memory.cpp"])
    for _ in run.rounds(1):
        run.empty_cache()
        run.record_kiln("kiln", "host", program)
    late, early = (Column(f"After {used:,}", "kiln", str(used)) for used in (2000, 500))
    run.tables.append(Table("Codelets that are used and dropped", "cost", late, early))


def scaling(run: Run) -> None:
    program = run.build("bench_scaling", [BENCH / "latency/scaling.cpp"])
    for index in run.rounds(5):
        if index == 0:
            run.record_kiln("warm-up", "host", program, "1")  # So that neither side loads LLVM.
        run.record_kiln("few", "host", program, "1000")
        run.record_kiln("many", "host", program, "10000")
    many, few = Column("Among 10,000", "many"), Column("Among 1,000", "few")
    run.tables.append(Table("Ten times the work", "cost", many, few))


def kernel_size(run: Run) -> None:
    program = run.build("bench_large_kernels", [BENCH / "latency/large_kernels.cpp"])
    for _ in run.rounds(2):
        run.record_kiln("kiln", "host", program)
    many, few = Column("300 copies", "kiln", "many"), Column("30 copies", "kiln", "few")
    run.tables.append(Table("JIT time for ten times the kernel", "cost", many, few))


def on_each_device(run: Run, name: str) -> list[str]:
    """Runs latency/NAME.cpp, with each device as a contestant, and returns those that there are."""
    program = run.build(f"bench_{name}", [BENCH / f"latency/{name}.cpp"])
    devices = list(filter(run.has_device, ("host", "pocl", "nvidia")))
    for device in devices:
        for _ in run.rounds(2):
            run.record_kiln(device, device, program)
    return devices


def graphs(run: Run) -> None:
    peer = run.peers.with_nvcc("bench_cuda_graphs", BENCH / "latency/graphs.cu", [])
    for device in on_each_device(run, "graphs"):
        fused, unfused = Column("Graph", device, "fused"), Column("Unfused", device, "unfused")
        plain, by_hand = Column("Plain", device), Column("By hand", device, "by_hand")
        run.tables += [
            Table(f"A graph on {device} beside plain submission", "speed", fused, plain),
            Table(f"An unfused graph on {device} beside plain submission", "speed", unfused, plain),
            Table(f"A graph on {device} beside one kernel", "speed", fused, by_hand, "chain"),
        ]
        if device == "nvidia" and peer:
            for _ in run.rounds(2):
                run.record("cuda", [peer], {})
            run.tables += [
                Table("A graph beside CUDA's", "speed", fused, CUDA, "20"),
                Table("An unfused graph beside CUDA's", "cost", unfused, CUDA, "20"),
            ]


def python(run: Run) -> None:
    command = [sys.executable, "-B", str(BENCH / "latency/from_python.py")]
    has_cupy = run.peers.wanted and importlib.util.find_spec("cupy") is not None
    # An installed wheel serves if the build has no package.
    package = {"PYTHONPATH": f"{run.kiln.prefix}/python"}
    for device in filter(run.has_device, ("host", "nvidia")):
        for _ in run.rounds(3):
            run.empty_cache()
            environment = run.kiln.environment(device, run.cache) | package
            run.record(device, [*command, "kiln"], environment)
            if device == "nvidia" and has_cupy:
                caches = {"CUPY_CACHE_DIR": f"{run.cache}/cupy", "CUDA_CACHE_DISABLE": "1"}
                run.record("cupy", [*command, "cupy"], caches)
        if device == "nvidia" and not has_cupy:
            skip("this Python has no CuPy")
        peer = Column("CuPy", "cupy" if device == "nvidia" else "")
        run.tables.append(Table(f"Python on {device}", "cost", Column("Kiln", device), peer))


def text_kernels(run: Run) -> None:
    for device in on_each_device(run, "text_kernels"):
        text, written = Column("Text", device, "text"), Column("Lambda", device, "lambda")
        run.tables.append(Table(f"A kernel from text on {device}", "cost", text, written))


def failure_sites(run: Run, contestant: str, device: str, *arguments: str, **check: str) -> None:
    """The program's times, and the size of each binary from Kiln's log."""
    for kiln in run.installations:
        name = kiln.label + contestant
        command: Command = [kiln.program("bench_failure_sites"), *arguments]
        environment = kiln.environment(device, run.cache) | check | {"KILN_LOG": "jit"}
        done = run.execute(name, command, environment, log=True)
        run.results.add_rows(name, done.stdout)
        sizes = re.findall(r"(\d+) bytes of code", done.stderr)
        for benchmark, size in zip(cycle(["copy_binary", "gather_binary"]), sizes):
            run.results.add(name, benchmark, int(size), "size")


def diagnostics(run: Run) -> None:
    run.build("bench_failure_sites", [BENCH / "latency/failure_sites.cpp"])
    for device in filter(run.has_device, ("pocl", "nvidia")):
        unchecked, checked, stacks = (f"{n}_{device}" for n in ("unchecked", "checked", "stacks"))
        for _ in run.rounds(2):
            failure_sites(run, unchecked, device)
            failure_sites(run, checked, device, KILN_CHECK="bounds")
            failure_sites(run, stacks, device, "-g", KILN_CHECK="bounds")
        with_stacks, without = Column("With stacks", stacks), Column("Without", checked)
        both, neither = Column("Checks and stacks", stacks), Column("No checks", unchecked)
        run.tables += [
            Table(f"Call stacks on {device}", "cost", with_stacks, without),
            Table(f"Bounds checks on {device}", "cost", both, neither, ".*_build"),
        ]


SUITES: dict[str, tuple[Callable[[Run], None], str]] = {
    "cpu": (cpu, "kernels and launches on the host device, beside DPC++"),
    "cpu-pocl": (partial(opencl_cpu, "pocl"), "the same on PoCL"),
    "cpu-intel": (partial(opencl_cpu, "intel"), "the same on Intel's runtime, which DPC++ uses"),
    "pocl": (partial(beside_opencl, "pocl"), "triad and launches on PoCL, beside plain OpenCL"),
    "specialisation": (specialisation, "specialised values and linked functions, beside DPC++"),
    "codelets": (codelets, "new text to a result on the host device, beside DPC++"),
    "memory": (memory, "the process's memory over 2,000 codelets"),
    "latency": (latency, "compile times, host code and process times, beside DPC++"),
    "scaling": (scaling, "each command, buffer and allocation among ten times as many"),
    "kernel-size": (kernel_size, "JIT time for 300 copies of a construct, beside 30"),
    "text": (text_kernels, "a kernel from text on each device, beside the same lambda"),
    "graphs": (graphs, "recorded steps on each device, beside plain submission and fusing by hand"),
    "python": (python, "a launch and new text from Python, beside CuPy on the GPU"),
    "diagnostics": (diagnostics, "what bounds checks and call stacks cost to build"),
    "gpu": (gpu, "kernels, specialisation and launches on an NVIDIA GPU, beside CUDA and CUB"),
    "gpu-opencl": (
        partial(beside_opencl, "opencl:nvidia"),
        "triad and launches there, beside OpenCL",
    ),
    "gpu-texts": (gpu_texts, "ten CUDA texts, and the time to their results, beside NVRTC"),
    "gpu-codelets": (gpu_codelets, "new text to PTX and to a result, beside NVRTC"),
}
