"""On a GPU, in a Python 3.12 with torch 2.11 for CUDA 13: real wheels are put to use, and checked against that site."""
import os
import subprocess
import sys
import sysconfig

import pytest

from tests.support import cache, pairings
from tests.support.run import check, cuvet, findings

VISION = """
import torch, torchvision
torchvision.ops.nms(torch.ones(2, 4).cuda(), torch.ones(2).cuda(), 0.5).cpu()
"""
BITSANDBYTES = """
import torch, bitsandbytes.functional as functional
ones = torch.ones(4096).cuda()
assert functional.dequantize_4bit(*functional.quantize_4bit(ones)).equal(ones)
"""
RMM = 'import rmm; assert rmm.DeviceBuffer.to_device(b"abc").tobytes() == b"abc"'

# The wheel with those that it requires, how it is used, and whether that works.
USES = [
    ("torchvision==0.25.0", VISION, False),
    ("torchvision==0.27.0", VISION, False),
    ("torchaudio==2.8.0", "import torchaudio", False),
    ("torchaudio==2.10.0", "import torchaudio", False),
    ("torchao==0.13.0", 'load("torchao/_C*.so")', False),
    ("torchcodec==0.7.0", "import torchcodec.decoders", False),
    ("xformers==0.0.35", 'load("xformers/_C.so")', False),
    ("torchvision==0.26.0", VISION, True),
    ("bitsandbytes==0.51.0", BITSANDBYTES, True),
    ("rmm-cu13==26.10.0 librmm-cu13==26.10.0 rapids-logger==0.3.0", RMM, True),
]


@pytest.fixture(scope="module")
def this_machine(tmp_path_factory):
    torch = pytest.importorskip("torch")
    if not (torch.cuda.is_available() and torch.__version__ == "2.11.0+cu130" and sys.version_info[:2] == (3, 12)):
        pytest.skip("no GPU with torch 2.11.0+cu130 in Python 3.12")
    path = tmp_path_factory.mktemp("target") / "this.json"
    cuvet("targets", "--capture", "-o", path)
    return path


@pytest.mark.parametrize("requirements, use, works", USES, ids=[each[0].split()[0] for each in USES])
def test_imports_on_a_gpu(requirements, use, works, this_machine):
    wheel, *others = [cache.real_wheel(each, python="3.12") for each in requirements.split()]
    for each in (wheel, *others):
        subprocess.run([sys.executable, "-m", "zipfile", "-e", each, "site"], check=True)
    done = subprocess.run([sys.executable, "-c", pairings.PRELUDE + use], cwd="site", capture_output=True, text=True,
                          env={**os.environ, "PYTHONPATH": os.path.abspath("site")})
    assert (done.returncode == 0) == works, done.stderr
    report = check(wheel, *(word for each in (*others, sysconfig.get_path("platlib")) for word in ("--with", each)),
                   "--target", this_machine, "--strict", code=None)
    said = sorted({(each["severity"], each["rule"]) for each in report["findings"] if each["severity"] != "note"})
    print(wheel.name, done.stderr[-300:], said)
    if works:
        assert findings(report, severity="error") == []
    else:
        assert report["verdict"] == "fail" and any(rule != "false-label" for _, rule in said)
