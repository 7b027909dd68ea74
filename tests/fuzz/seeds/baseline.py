import json

from tests.support.run import FIXTURES

PATHS = ["a-1.0rc1+cu12-cp311-abi3-linux_x86_64.whl!/a.libs/libk-1a2b3c4d.so.1.2", "b/_C.cpython-311-x86_64.so",
         "c-2.0-h12_0.conda!/k64_12.dll"]


def seeds():
    yield (FIXTURES / "policy" / "baseline-v1.json").read_bytes()
    yield json.dumps({"schema_version": 1, "inputs": [{"path": "b"}], "checked": PATHS, "findings": [
        {"rule": "r", "severity": "error", "path": path, "subject": "CUDA 12.8", "kernels": ["k"]}
        for path in PATHS]}).encode()
