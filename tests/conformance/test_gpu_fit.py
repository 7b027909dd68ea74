"""Which GPU takes which code, against NVIDIA's own linker and PTX assembler for every pair that they know."""
import subprocess
from pathlib import Path

import pytest

from tests.support import cache
from tests.support.build import write
from tests.support.gpu import ptx
from tests.support.run import check, findings

# For each toolkit: its PTX ISA, its GPUs, and its suffixed targets.
TOOLKITS = {
    "12.9": ("8.8", "50 52 53 60 61 62 70 72 75 80 86 87 89 90 100 101 103 120 121", "90a 100a 100f 101a 103f 120f"),
    "13.2": ("9.2", "75 80 86 87 88 89 90 100 103 110 120 121", "90a 100a 100f 103a 103f 110a 110f 120a 120f 121a"),
}


def succeeds(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


def names_of(gpu, code):
    """The tools take code with a suffix only for a target with that suffix; the driver has no such names."""
    return {f"sm_{gpu}", f"sm_{gpu}{code.lstrip('0123456789')}"}


def links(tools, name):
    """For a GPU that does not take the cubin, nvlink may succeed by leaving it out."""
    return succeeds(tools / "nvlink", f"-arch={name}", "k.cubin", "-o", "out.cubin") and \
        b".text.add" in Path("out.cubin").read_bytes()


def taken_by(path, gpus, release):
    report = check(path, "--sm", " ".join(gpus), "--driver", release, code=None)
    refused = {each["target"] for each in findings(report, "no-kernel-image")}
    return [gpu for gpu in gpus if f"sm_{gpu}" not in refused]


@pytest.mark.parametrize("release", TOOLKITS)
def test_a_cubin_fits_the_gpus_that_nvlink_links_it_for(release):
    tools, (isa, gpus, suffixed) = cache.cuda_tools(release), TOOLKITS[release]
    for code in f"{gpus} {suffixed}".split():
        subprocess.run([tools / "ptxas", "-c", f"-arch=sm_{code}", write("k.ptx", ptx(isa, code)), "-o", "k.cubin"],
                       check=True, capture_output=True)
        linked = [gpu for gpu in gpus.split() if any(links(tools, name) for name in names_of(gpu, code))]
        assert taken_by("k.cubin", gpus.split(), release) == linked, code


@pytest.mark.parametrize("release", TOOLKITS)
def test_ptx_fits_the_gpus_that_ptxas_compiles_it_for(release):
    tools, (isa, gpus, suffixed) = cache.cuda_tools(release), TOOLKITS[release]
    for code in f"{gpus} {suffixed}".split():
        write("k.ptx", ptx(isa, code))
        compiled = [gpu for gpu in gpus.split()
                    if any(succeeds(tools / "ptxas", f"-arch={name}", "k.ptx", "-o", "k.cubin")
                           for name in names_of(gpu, code))]
        assert taken_by("k.ptx", gpus.split(), release) == compiled, code
