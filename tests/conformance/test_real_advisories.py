"""NVIDIA's real bulletins on real wheels. The expected CVEs are those up to August 2026, so later ones are left out."""
import json
import shutil

import jsonschema
import pytest

from tests.support import cache, nvidia
from tests.support.build import library, tree
from tests.support.run import check, cuvet, findings

# The first fixed release, then the CVEs.
FIXES = {
    "cuobjdump": """CUDA 11.6 update 2: 2022-21821; CUDA 11.8: 2022-34667; CUDA 12.0 update 1: 2023-25513;
        CUDA 12.1: 2023-0193 2023-0196 2023-25512; CUDA 12.1 update 1: 2023-25510 2023-25511 2023-25514;
        CUDA 12.4 update 1: 2024-0072 2024-0076; CUDA 12.6 update 1: 2024-0109 2024-0110 2024-0111;
        CUDA 12.8: 2024-53870 2024-53872 2024-53873 2024-53874 2024-53875 2024-53878 2024-53879;
        CUDA 12.9: 2025-23247; CUDA 13.0: 2025-23255 2025-23339 2025-23346""",
    "nvdisasm": """CUDA 12.2: 2023-25523; CUDA 12.4 update 1: 2024-0072 2024-0076; CUDA 12.6: 2024-0102;
        CUDA 12.6 update 2: 2024-0123 2024-0124 2024-0125; CUDA 12.8: 2024-53871 2024-53876 2024-53877;
        CUDA 13.0: 2025-23248 2025-23271 2025-23308 2025-23338 2025-23340""",
    "nvjpeg": "CUDA 12.9 update 1: 2025-23272; CUDA 13.0: 2025-23273 2025-23274 2025-23275",
    "nvjpeg2000": "nvJPEG2000 0.7: 2023-31028; nvJPEG2000 0.8.1: 2024-0142 2024-0143 2024-0144 2024-0145",
    "nvtiff": "nvTIFF 0.3.0: 2024-0080",
    "tensorrt": "TensorRT 10.16.1: 2026-24188; TensorRT 11.0: 2026-24227 2026-24238 2026-24268 2026-24272",
}
LAST_DAY = "2026-08-18"


def fixed_from(component, release=""):
    """The rows of a component, from the first whose release starts so."""
    rows = [[part.strip() for part in row.split(":")] for row in FIXES[component].split(";")]
    start = next(index for index, (fix, _) in enumerate(rows) if fix.startswith(release))
    return {(component, f"CVE-{number}", fix) for fix, numbers in rows[start:] for number in numbers.split()}


@pytest.fixture(scope="module")
def bulletins(tmp_path_factory):
    top = tmp_path_factory.mktemp("bulletins")
    for path in cache.repository("NVIDIA/product-security").glob("*/*/*.json"):
        tracking = json.loads(path.read_text()).get("document", {}).get("tracking", {})
        if tracking.get("initial_release_date", "")[:10] <= LAST_DAY:
            shutil.copy(path, top / f"{path.parent.name}-{path.name}")
    return "--advisories", top


def vulnerabilities(*words, severity="error"):
    report = check(*words, code=None)
    assert "not understood" not in str(report["assumptions"])
    return {(each["component"], each["cve"], each["fixed_in"])
            for each in (finding["vulnerability"] for finding in findings(report, "known-vulnerability", severity))}


@pytest.mark.parametrize("requirement, expected", {
    "torchvision==0.21.0": fixed_from("nvjpeg"),
    "triton==2.2.0": fixed_from("cuobjdump", "CUDA 12.4") | fixed_from("nvdisasm", "CUDA 12.4"),
    "xgboost==3.2.0": set(),
    "nvidia-nvjpeg-cu12==12.4.0.16": fixed_from("nvjpeg"),
    "nvidia-nvjpeg-cu12==12.4.0.76": fixed_from("nvjpeg", "CUDA 13.0"),
    "nvidia-nvjpeg==13.0.1.86": set(),
    "nvidia-nvjpeg2k-cu12==0.8.0.38": fixed_from("nvjpeg2000", "nvJPEG2000 0.8.1"),
    "nvidia-cuda-cuobjdump==13.2.51": set(),
    "tensorrt-lean-cu12-libs==10.16.1.11": fixed_from("tensorrt", "TensorRT 11.0"),
}.items())
def test_a_wheel_has_exactly_its_cves(bulletins, requirement, expected):
    words = cache.real_wheel(requirement), *bulletins
    assert vulnerabilities(*words) == expected and not vulnerabilities(*words, severity="warning")


def test_every_cve_of_a_named_component_is_matched(bulletins):
    """No registry has releases this old of all six, so these are look-alikes."""
    tree("old", {"a": nvidia.cuobjdump("11.4.120"), "b": nvidia.nvdisasm("11.4.120"), "c": nvidia.nvjpeg("11.5.2"),
                 "d": nvidia.with_properties("nvjpeg2k", "nvjpeg2kGetProperty", "0.6.1"),
                 "e": nvidia.with_properties("nvtiff", "nvtiffGetProperty", "0.2.1"),
                 "f": library(nvidia.returning("getInferLibVersion", 100300), soname="libnvinfer.so.10")})
    assert vulnerabilities("old", *bulletins) == set().union(*map(fixed_from, FIXES))


@pytest.mark.parametrize("requirement, statuses", [
    ("torchvision==0.21.0", {"affected", "not_affected"}), ("triton==2.2.0", {"affected", "fixed"}),
    ("nvidia-nvtiff-cu12==0.4.0.62", {"under_investigation", "not_affected"}),
])
def test_openvex_passes_its_schema(bulletins, requirement, statuses):
    schema = json.loads((cache.repository("openvex/spec") / "openvex_json_schema.json").read_text())
    document = cuvet("scan", cache.real_wheel(requirement), *bulletins, "--format=openvex", "--author=Example").json
    jsonschema.Draft202012Validator(schema, format_checker=jsonschema.FormatChecker()).validate(document)
    assert {each["status"] for each in document["statements"]} == statuses
