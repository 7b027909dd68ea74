"""AMD's code against LLVM's tools, and concatenated entries and stubs against cuobjdump."""
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.support import cache
from tests.support.device import IMAGES, STUBS
from tests.support.run import check, cuvet, findings, scan

ROCM = ["bitsandbytes==0.51.0", "jax-rocm7-plugin==0.10.2", "jax-rocm60-plugin==0.5.0", "cupy-rocm-7-0==14.2.0",
        "cyllama-rocm==0.2.18"]
XFORMERS = "xformers==0.0.20"
ACCESS = re.compile(r"\b(LD|ST|LD[GS]|ST[GS]|ATOM\w*|RED\w*|TEX|TLD|SU\w+|SHFL|U(TMA|BLK)\w+|CALL\.REL)\b")


def tool(*words, **options):
    return subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout


def cuobjdump():
    tools = cache.python_tools("cuobjdump-13.5", "nvidia-cuda-cuobjdump==13.5.76", "nvidia-cuda-nvdisasm==13.5.37")
    return next(tools.parent.glob("lib/*/site-packages/nvidia/cu13/bin/cuobjdump"))


def bundler():
    found = shutil.which("clang-offload-bundler-22")
    return found or cache.conda_tools("clang-22", "clang-tools=22") / "clang-offload-bundler"


def listed_targets(bundle):
    if bundle.startswith(b"CCOB"):  # whose padding the bundler refuses
        bundle = bundle[:int.from_bytes(bundle[8:12], "little")]
    Path("bundle").write_bytes(bundle)
    names = tool(bundler(), "--list", "--type=o", "--input=bundle").split()
    return sorted(name.split("--", 1)[1] for name in names if not name.startswith("host-"))


def bundles_in(library):
    """Cuts .hip_fatbin at each page that starts with a magic."""
    Path("library").write_bytes(library)
    tool("objcopy", "-O", "binary", "--only-section=.hip_fatbin", "library", "section")
    section = Path("section").read_bytes()
    starts = [at for at in range(0, len(section), 4096) if section.startswith((b"CCOB", b"__CLANG_OFFLOAD"), at)]
    return [section[start:end] for start, end in zip(starts, [*starts[1:], None])]


@pytest.mark.parametrize("requirement", ROCM)
def test_gfx_targets_equal_those_of_the_bundler(requirement):
    wheel = cache.real_wheel(requirement)
    files = scan(wheel)["files"]
    with zipfile.ZipFile(wheel) as archive:
        for file in files:
            content = archive.read(file["name"])
            assert [each["targets"] for each in file.get("other_code", [])] \
                == [listed_targets(each) for each in (bundles_in(content) if b".hip_fatbin" in content else [])]
    total = sum(len(file.get("other_code", [])) for file in files)
    assert total
    print(f"{wheel.name}: {total} bundles")


@pytest.mark.parametrize("path", sorted(IMAGES.glob("*-concat.fatbin")), ids=lambda path: path.name)
def test_concatenated_cubins_equal_those_of_cuobjdump(path):
    tool(cuobjdump(), "-xelf", "all", path)
    cuvet("extract", path, "-o", "ours")
    # cuobjdump leaves out the zeros that pad a member to eight bytes.
    ours, theirs = (sorted(each.read_bytes().rstrip(b"\0") for each in Path(top).glob("*.cubin"))
                    for top in ("ours", "."))
    assert len(ours) == 2 and ours == theirs


def disassembled_stubs(path):
    """For each cubin from sm_70 on: the kernels that trap or call, and access no memory but their stack."""
    listing = tool(cuobjdump(), "-sass", path, env={"PATH": str(cuobjdump().parent)})
    return [sorted(body.split()[0] for body in cubin.split("Function : ")[1:]
                   if re.search(r"BPT\.TRAP|CALL\.ABS", body) and not ACCESS.search(body))
            for cubin in listing.split("code for sm_")[1:]]


def test_stubs_are_those_that_the_disassembly_shows():
    cuvet("extract", cache.real_wheel(XFORMERS), "--arch", "sm_75,sm_80,sm_86", "-o", "cubins")
    entries = {f"{unit['offset']:08x}.{number}.{entry['arch']}": entry
               for file in scan(cache.real_wheel(XFORMERS), "--deep")["files"] if file["name"] == "xformers/_C.so"
               for unit in file["units"] for number, entry in enumerate(unit["entries"], 1)}
    cubins = sorted(Path("cubins").rglob("_C.so@*.cubin"), key=lambda path: path.stat().st_size)[:120]
    for path in cubins:
        assert [entries[path.stem.split("@")[1]].get("stubs", [])] == disassembled_stubs(path), path
    for path in [*STUBS.glob("*.fatbin"), *IMAGES.glob("*guarded*")]:
        (unit,) = scan(path, "--deep")["files"][0]["units"]
        assert [each.get("stubs", []) for each in unit["entries"] if each["kind"] == "sass"] == disassembled_stubs(path)
    assert sum(len(entries[path.stem.split("@")[1]].get("stubs", [])) for path in cubins) > 50


def stub_findings(requirement, *targets):
    words = [word for target in targets for word in ("--target", target)]
    return findings(check(cache.real_wheel(requirement), "--deep", *words, code=None), "stub-kernel")


def test_xformers_has_only_stubs_for_an_h100():
    (finding,) = stub_findings(XFORMERS, "h100:580", "a100:580", "t4:580", "rtx-4090:580")
    assert finding["path"].endswith("xformers/_C.so") and "sm_90" in finding["message"]


@pytest.mark.parametrize("requirement", [cache.TORCH, *cache.JAX[1:3], cache.CUPY, cache.VLLM])
def test_stubs_for_other_gpus_are_no_finding(requirement):
    assert not stub_findings(requirement, "v100:580", "t4:580", "a100:580", "rtx-3090:580", "rtx-4090:580", "h100:580",
                             "b200:580", "rtx-5090:580")
