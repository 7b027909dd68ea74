"""
Runs cuvet beside its peers and beside bare decompression, and prints Markdown tables.

usage: make bench [ONLY='NAME...']
"alone" among the names leaves the peers out, and "survey" runs only when named.
"""
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.bench import again, floor, growth, measure, peers
from tests.bench.measure import print_table, seconds, time_and_memory
from tests.support import cache
from tests.support.real_image import real_image
from tests.support.run import PROGRAM
from tests.support.samples import DEMO

WHEELS = {
    "bitsandbytes": ("many mid-sized libraries", cache.BITSANDBYTES, "x86_64"),
    "cudnn": ("a few large libraries", cache.NVIDIA_CU12[4], "x86_64"),
    "nccl": ("one huge library", cache.NVIDIA_CU12[11], "x86_64"),
    "torch": ("a huge library among 12,000 files", cache.TORCH, "x86_64"),
    "ansible": ("tens of thousands of small files", "ansible==9.13.0", "any"),
    "tensorflow": ("a huge library of host code", cache.TENSORFLOW, "x86_64"),
    "cupti": ("a short stream of host code", cache.NVIDIA_CU12[1], "x86_64"),
}
ARTIFACTS = [*WHEELS, "image", "directory"]
NAMES = [*ARTIFACTS, "small", "growth", "corners", "cache", "here", "extras"]
SURVEYED = [*cache.NVIDIA_CU12, *cache.JAX, cache.TRITON, cache.CUPY, cache.VLLM, cache.PADDLE]


class Artifact:
    """A real input: what must be inflated of it, where its files lie unpacked, and how each peer is run on it."""

    def __init__(self, name, scratch):
        if name in WHEELS:
            shape, *wheel = WHEELS[name]
            self.title = f"{wheel[0].replace('==', ' ')}: {shape}"
            self.path, self.unpacked = cache.real_wheel(*wheel), cache.unpacked(*wheel)
            self.streams = floor.members(self.path)
            self.cuobjdump = lambda: peers.unzip_and_cuobjdump(self.path, scratch)
            self.syft = lambda: peers.syft_on_wheel(self.path, scratch)
        elif name == "image":
            self.unpacked = cache.installed("torch", [cache.TORCH, *cache.NVIDIA_CU12])
            self.title, self.path = "An OCI image of Debian, torch and its NVIDIA wheels", real_image()
            self.streams, self.cuobjdump = floor.layers(self.path), lambda: None
            self.syft = lambda: peers.syft_on_image(self.path, scratch)
        else:
            self.title, self.path = "torch, installed", cache.unpacked(cache.TORCH)
            self.unpacked = self.path
            self.streams, self.cuobjdump = floor.files(self.path), lambda: peers.cuobjdump(self.path)
            self.syft = lambda: peers.syft(f"dir:{self.path}", scratch)


def beside(peer, own):
    if not peer:
        return "-"
    if peer.code not in (0, measure.TIMED_OUT):
        return f"exit {peer.code}"
    return f"{time_and_memory(peer)} ({'over ' if peer.code else ''}{peer.seconds / own.seconds:.1f}x)"


def measure_artifact(name, with_peers):
    """Its row in each of the two tables."""
    with tempfile.TemporaryDirectory() as scratch:
        artifact = Artifact(name, Path(scratch))
        streams = list(artifact.streams)
        least, scan, check = measure.best(floor.decompression(streams, artifact.unpacked, Path(scratch)),
                                          measure.scan(artifact.path), measure.check(artifact.path))
        others = [artifact.cuobjdump(), artifact.syft(), peers.cudabom(artifact.path)] if with_peers else []
    return ([artifact.title, f"{sum(job.size for job in streams) / 1e6:,.0f} MB", time_and_memory(scan), seconds(least),
             f"{scan.seconds / least.seconds:.2f}", f"{scan.cpu_seconds / least.cpu_seconds:.2f}",
             time_and_memory(check), f"{check.seconds / scan.seconds:.2f}"],
            [name, time_and_memory(scan), *(beside(each, scan) for each in others)])


def bench_artifacts(names, with_peers):
    rows = []
    for name in names:
        print(f"measuring {name}", file=sys.stderr)
        rows.append(measure_artifact(name, with_peers))
    print_table(["Input", "Size", "scan", "Decompression alone", "scan / that", "The same in CPU time", "check",
                 "check / scan"], [own for own, _ in rows])
    if with_peers:
        print_table(["Input", "cuvet scan", "unzip + cuobjdump", "syft", "cudabom"], [other for _, other in rows])


def bench_survey():
    """More wheels, in fewer rounds, to find those that deserve a place above."""
    rows = []
    for requirement in SURVEYED:
        print(f"measuring {requirement}", file=sys.stderr)
        wheel = cache.real_wheel(requirement)
        with tempfile.TemporaryDirectory() as scratch:
            inflate = floor.decompression(floor.members(wheel), cache.unpacked(requirement), Path(scratch))
            least, scan = measure.best(inflate, measure.scan(wheel), most_seconds=15)
            peer = peers.unzip_and_cuobjdump(wheel, Path(scratch))
        rows.append([requirement, time_and_memory(scan), seconds(least), f"{scan.seconds / least.seconds:.2f}",
                     beside(peer, scan)])
    print_table(["Wheel", "scan", "Decompression alone", "scan / that", "unzip + cuobjdump"], rows)


def bench_small():
    def median_milliseconds(*words):
        times = []
        for _ in range(51):
            start = time.perf_counter()
            assert subprocess.run([*PROGRAM, *words], stdout=subprocess.DEVNULL).returncode in (0, 1)
            times.append(time.perf_counter() - start)
        return f"{1000 * statistics.median(times):.1f} ms"

    wheels = [DEMO, cache.real_wheel(cache.NVIDIA_CU12[3])]
    print_table(["Small wheel", "Size", "scan", "check"],
                [[wheel.name.split("-")[0], f"{wheel.stat().st_size / 1e3:,.0f} kB", median_milliseconds("scan", wheel),
                  median_milliseconds("check", wheel, "--target", "h100:580")] for wheel in wheels])


def bench_growth(ways):
    rows = []
    for what, (make, amount) in ways.items():
        with tempfile.TemporaryDirectory() as less, tempfile.TemporaryDirectory() as more:
            runs = measure.best(measure.check(*make(amount, Path(less))), measure.check(*make(10 * amount, Path(more))))
        rows.append([f"{amount:,} {what}", *map(time_and_memory, runs), f"{runs[1].seconds / runs[0].seconds:.1f}",
                     f"{runs[1].cpu_seconds / runs[0].cpu_seconds:.1f}"])
    print_table(["Input", "check", "At ten times that", "Growth in time", "In CPU time"], rows)


def main(words):
    names = [word for word in words if word != "alone"] or NAMES
    if not set(names) <= {*NAMES, "survey"}:
        sys.exit(f"{__doc__}The other names are: {' '.join(NAMES)}")
    print(f"On {measure.CORES} cores.\n", flush=True)
    if artifacts := [name for name in names if name in ARTIFACTS]:
        bench_artifacts(artifacts, "alone" not in words)
    if "survey" in names:
        bench_survey()
    if "small" in names:
        bench_small()
    if "growth" in names:
        bench_growth(growth.WAYS)
    if "corners" in names:
        bench_growth(growth.CORNERS)
    if "cache" in names:
        again.bench_cache()
    if "here" in names:
        again.bench_here()
    if "extras" in names:
        again.bench_extras()


main(sys.argv[1:])
