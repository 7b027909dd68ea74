"""Real wheels, and what auditwheel and abi3audit say of each."""
import json
import subprocess

from tests.support import cache
from tests.support.run import ROOT

AUDITORS = ["auditwheel==6.8.2", "abi3audit==0.0.26", "abi3info==2026.9.25"]

WHEELS = [(each, "x86_64") for each in """
    torchvision==0.19.1 torchvision==0.21.0 torchvision==0.23.0 torchaudio==2.5.1 torchaudio==2.9.0 torchao==0.9.0
    torchao==0.13.0 torchao==0.14.1 torchcodec==0.7.0 xformers==0.0.28.post3 ctranslate2==4.4.0 ctranslate2==4.5.0
    opencv-python-headless==4.8.1.78 numpy==1.26.4 numpy==2.2.6 nvidia-cuda-runtime-cu12==12.8.90
    nvidia-cufile-cu12==1.13.1.3 nvidia-nvtx-cu12==12.8.90 nvidia-cuda-cupti-cu12==12.8.90 rmm-cu12==25.6.0
    torchmonarch==0.1.1 safetensors==0.4.5 tokenizers==0.21.0 psutil==5.9.8 bcrypt==4.2.0
    cryptography==43.0.1 PyNaCl==1.5.0 argon2-cffi-bindings==21.2.0 pycryptodome==3.20.0 protobuf==4.25.3
    tornado==6.4.1 shiboken6==6.5.3 PyQt5-sip==12.15.0 PyYAML==6.0.2 pillow==10.4.0 sentencepiece==0.2.0
    llvmlite==0.43.0 hf-xet==1.1.5 nvtx==0.2.12 mpi4py==4.1.0
    """.split()] + [(each, "aarch64") for each in """
    torchvision==0.22.0 safetensors==0.4.5 pillow==10.4.0 sentencepiece==0.2.0
    """.split()] + [(each, "musllinux_1_2_x86_64") for each in "greenlet==3.2.4 ujson==5.10.0".split()]


def auditors():
    return cache.python_tools("wheel-auditors", *AUDITORS)


def audited(wheel):
    """What tests/conformance/audit.py prints, which is kept, since it takes up to a minute."""
    def run(path):
        with path.open("w") as out:
            subprocess.run([auditors() / "python", ROOT / "tests/conformance/audit.py", wheel], stdout=out, check=True)

    return json.loads(cache.cached(f"audits/{'-'.join(AUDITORS)}/{wheel.stem}.json", run).read_text())
