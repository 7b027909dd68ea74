"""Device code in real wheels, against cuobjdump, and what cuobjdump cannot see, against known counts."""
import hashlib
import shutil
import subprocess
import zipfile
from collections import Counter, namedtuple
from pathlib import Path

import pytest

from tests.support import cache
from tests.support.run import FIXTURES, cuvet, file_named, scan

SECTIONS = (".nv_fatbin", "__nv_relfatbin")
KINDS = {"elf": "sass", "ptx": "ptx", "nvvm": "lto"}
NVIDIA = [each for each in cache.NVIDIA_CU12 if each.split("-")[1] in ("cudnn", "nccl", "cufft")]
WHEELS = [(each, "x86_64") for each in [cache.TORCH, *NVIDIA, cache.CUPY, cache.BITSANDBYTES, cache.VLLM]] \
    + [(each, "aarch64") for each in cache.JAX_FOR_AARCH64]

Entry = namedtuple("Entry", "kind sm isa kernels")


def cuobjdump(release, *words, **options):
    return subprocess.run([cache.cuda_tools(release) / "cuobjdump", "-all", *words], capture_output=True, **options)


def listed_entries(path):
    """Every entry in file order. 13.2 stops at sm_30 and sm_35, which 12.9 reads."""
    result = cuobjdump("13.2", "-symbols", path)
    if result.returncode and b"does not contain device code" not in result.stderr:
        result = cuobjdump("12.9", "-symbols", path, check=True)
    entries = []
    for line in result.stdout.decode().splitlines():
        words = line.split()
        if line.startswith("Fatbin "):
            entries.append(Entry(KINDS[words[1]], None, None, set()))
        elif line.startswith("arch = "):
            entries[-1] = entries[-1]._replace(sm=words[2].split("_")[1])
        elif line.startswith("code version = ") and entries[-1].kind == "ptx":
            entries[-1] = entries[-1]._replace(isa=words[3].strip("[]").replace(",", "."))
        elif words[:1] == ["STT_FUNC"] and words[2] == "STO_ENTRY" and words[3] != "U":
            entries[-1].kernels.add(words[3])
    return entries


def compare(path, units):
    """Asserts that the units are what cuobjdump lists in the file, and returns the number of entries."""
    listed = listed_entries(path)
    assert [(entry["kind"], entry["arch"].split("_")[1], entry.get("isa"))
            for unit in units for entry in unit["entries"]] == [entry[:3] for entry in listed], path
    rest = iter(listed)
    for unit in units:
        cubins = [entry.kernels for _, entry in zip(unit["entries"], rest) if entry.kind == "sass"]
        if any(cubins):
            assert unit["kernels"] and set(unit["kernels"]) in cubins, (path, unit["offset"])
        elif len(cubins) == len(unit["entries"]):
            assert not unit["kernels"], (path, unit["offset"])
    return len(listed)


def named_units(file):
    """In cuobjdump's order, which is by section whichever comes first in the file."""
    return [unit for section in SECTIONS for unit in file["units"] if unit["section"] == section]


def elf_members(wheel):
    """The name of each ELF member, and a copy of it that lasts until the next."""
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                if member.peek(4)[:4] != b"\x7fELF":
                    continue
                with open("member", "wb") as copy:
                    shutil.copyfileobj(member, copy)
            yield name, Path("member")
            Path("member").unlink()


@pytest.mark.parametrize("requirement, machine", WHEELS)
def test_entries_and_kernels_agree_with_cuobjdump(requirement, machine):
    wheel = cache.real_wheel(requirement, machine)
    report = scan(wheel)
    total = sum(compare(path, named_units(file_named(report, f"!/{name}"))) for name, path in elf_members(wheel))
    assert total and not report["unread"]
    print(f"{wheel.name}: {total} entries")


def test_fixtures_agree_with_cuobjdump():
    """But for LTO-IR, which cuobjdump needs a key for."""
    files = [file for file in scan(FIXTURES / "driver", FIXTURES / "device")["files"]
             if file["format"] in ("fatbin", "elf") and "lto" not in file["name"] and "13.5" not in file["name"]]
    assert len(files) > 90
    for file in files:
        compare(file["path"], file["units"])


def digests(directory):
    return Counter((path.suffix, hashlib.sha256(path.read_bytes()).digest()) for path in Path(directory).rglob("*")
                   if path.suffix in (".cubin", ".ptx"))


def compare_extraction(path):
    Path("theirs").mkdir()
    cuobjdump("13.2", "-xelf", "all", "-xptx", "all", Path(path).resolve(), cwd="theirs", check=True)
    cuvet("extract", path, "-o", "ours")
    assert digests("ours") and digests("ours") == digests("theirs"), path
    shutil.rmtree("ours")
    shutil.rmtree("theirs")


def test_extracted_fixtures_equal_those_of_cuobjdump():
    for path in [*FIXTURES.glob("driver/images/*.so"), *FIXTURES.glob("d*/**/*.fatbin")]:
        if "lto" not in path.name and "13.5" not in path.name:
            compare_extraction(path)


@pytest.mark.parametrize("requirement, member", [
    (cache.BITSANDBYTES, "bitsandbytes/libbitsandbytes_cuda129.so"),
    ("nvidia-cudnn-cu12==9.10.2.21", "nvidia/cudnn/lib/libcudnn_cnn.so.9"),
    (cache.VLLM, "vllm/_flashmla_C.abi3.so"),
])
def test_extracted_libraries_equal_those_of_cuobjdump(requirement, member):
    with zipfile.ZipFile(cache.real_wheel(requirement)) as archive:
        compare_extraction(archive.extract(member))


def test_cufft_keeps_its_fatbins_outside_the_named_sections():
    file = file_named(scan(cache.real_wheel("nvidia-cufft==12.0.0.61")), "/libcufft.so.12")
    assert Counter((unit["form"], unit["section"]) for unit in file["units"]) \
        == {("fatbin", ".ldata"): 23983, ("fatbin", ".nv_fatbin"): 1}
    assert sum(unit["entries"][0]["kind"] == "lto" for unit in file["units"]) == 12728


def test_cublaslt_has_more_fatbins_and_cubins_in_bare_frames():
    units = file_named(scan(cache.real_wheel("nvidia-cublas==13.1.0.3")), "/libcublasLt.so.13")["units"]
    assert Counter(unit["section"] for unit in units if unit["form"] == "fatbin" for _ in unit["entries"]) \
        == {".nv_fatbin": 5737, ".cask_resource": 383}
    assert Counter((unit["form"], unit["entries"][0].get("compression"))
                   for unit in units if unit["form"] != "fatbin") == {("cubin", "zstd"): 393}


@pytest.mark.parametrize("requirement", [cache.TORCH, cache.TRITON, cache.CUPY, cache.VLLM])
def test_sources_and_headers_give_no_device_code(requirement):
    assert {file["format"] for file in scan(cache.real_wheel(requirement))["files"]} == {"elf"}
