"""On a machine with an NVIDIA GPU: cuvet's verdict for the captured machine against what its driver then does."""
import ctypes
import random
import string
import struct
from itertools import product

import pytest

from tests.support.build import FATBIN_HEADER, container, write
from tests.support.run import FIXTURES, check, cuvet, findings

PREDICTIONS = {
    "no kernel image is available for execution on the device": 209,
    "the provided PTX was compiled with an unsupported toolchain": 222,
}


@pytest.fixture(scope="module")
def driver():
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        pytest.skip("no NVIDIA driver")
    context = ctypes.c_void_p()
    if cuda.cuInit(0) or cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) or cuda.cuCtxSetCurrent(context):
        pytest.skip("no NVIDIA GPU")
    return cuda


def launch(cuda, image):
    """The status of loading the image and running its kernel."""
    module, kernel, out = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_uint64()
    assert cuda.cuMemAlloc_v2(ctypes.byref(out), ctypes.c_size_t(4)) == 0
    arguments = (ctypes.c_void_p * 1)(ctypes.addressof(out))
    return (cuda.cuModuleLoadData(ctypes.byref(module), image)
            or cuda.cuModuleGetFunction(ctypes.byref(kernel), module, b"probe")
            or cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, arguments, None) or cuda.cuCtxSynchronize())


def recorded_entries():
    """Every entry of the recorded fatbins, by a name that says where it came from. A stub would end the context."""
    entries = {}
    for path in sorted((FIXTURES / "driver" / "images").glob("*.fatbin")):
        data = b"" if "guarded" in path.name else path.read_bytes()[FATBIN_HEADER.size:]
        while data:
            kind, header_size, payload_size, sm = struct.unpack_from("<H2xIQ12xI", data)
            entries[f"{path.stem}[kind {kind}, {sm}, {len(data)} from the end]"] = data[:header_size + payload_size]
            data = data[header_size + payload_size:]
    return entries


def test_random_fatbins_launch_exactly_when_cuvet_passes_them(driver):
    cuvet("targets", "--capture", "-o", "this.json")
    entries, chance = recorded_entries(), random.Random(1)
    recipes = {"".join(letters) + ".fatbin": chance.sample(sorted(entries), chance.randint(1, 6))
               for letters in product(string.ascii_lowercase[:16], repeat=3)}
    statuses = {name: launch(driver, write(name, container(b"".join(map(entries.get, recipe)))).read_bytes())
                for name, recipe in recipes.items()}

    predicted = dict.fromkeys(recipes, 0)
    for finding in findings(check(*recipes, "--target", "this.json", code=1), severity="error"):
        predicted[finding["path"]] = PREDICTIONS[finding["predicts"].rstrip(".")]
    assert len(set(statuses.values())) > 1
    assert [(recipes[name], statuses[name], predicted[name]) for name in recipes
            if statuses[name] != predicted[name]] == []
