"""Real wheels: false-label against auditwheel, for each platform tag that it knows, and against abi3audit."""
import json
import re
from pathlib import Path

import pytest

from tests.support import audited, cache
from tests.support.build import write
from tests.support.run import check, cuvet, findings

SYMBOL = r"\b_?Py(?!thon\b)\w+"
# NVIDIA's libraries and those of a framework, which auditwheel takes with --exclude.
EXEMPT = r"lib(cu(da|dart|blas|blasLt|dnn|fft|rand|solver|sparse|pti)|nv\w+|npp\w+|nccl|c10\w*|torch\w*)\.so"
# The auditors count these against a wheel, although the wheel itself has them.
OWN_LIBRARIES = {"libctc_prefix_decoder.so"}
OWN_SYMBOLS = {"PyErr_SetFromOSErrnoWithSyscall"}
OWN_ZLIB = {"torchvision==0.21.0", "torchvision==0.23.0"}


def retagged(report, wheel, platform):
    """The saved report of the same wheel, had it been built with another platform tag."""
    own = wheel.stem.rsplit("-", 1)[1]
    document = json.loads(report.replace(wheel.name, wheel.name.replace(own, platform)))
    for package in document["packages"]:
        package["tags"] = [f"{tag.rsplit('-', 1)[0]}-{platform}" for tag in package.get("tags", [])]
    return write("retagged.json", json.dumps(document))


def against_platform(report):
    return [each for each in findings(report, "false-label") if re.search("(many|musl)linux|libpython", each["message"])
            and not re.search("imported only|stable ABI", each["message"])]


@pytest.mark.parametrize("requirement, machine", audited.WHEELS)
def test_auditwheel_rejects_the_same_tags(requirement, machine):
    wheel = cache.real_wheel(requirement, machine)
    report = cuvet("scan", wheel, "--exports", "--format", "json").out
    differences = {}
    for platform, reasons in audited.audited(wheel)["platforms"].items():
        reasons["libraries"] = [each for each in set(reasons["libraries"]) - OWN_LIBRARIES
                                if not re.match(EXEMPT, each)]
        ours = against_platform(check(retagged(report, wheel, platform), code=None))
        if requirement in OWN_ZLIB and not ours and re.search("_2_(17|24|26)_", platform):
            reasons["nodes"] = False
        if bool(ours) != any(reasons.values()):
            differences[platform] = reasons, [each["message"] for each in ours]
    assert not differences, "\n".join(map(str, differences.items()))


@pytest.mark.parametrize("requirement, machine", audited.WHEELS)
def test_abi3audit_finds_the_same_symbols(requirement, machine):
    wheel = cache.real_wheel(requirement, machine)
    ours = {Path(each["path"]).name: sorted(set(re.findall(SYMBOL, " ".join([each["message"], *each["details"]]))))
            for each in findings(check(wheel, code=None), "false-label") if "stable ABI of" in each["message"]}
    assert ours == {name: symbols for name, symbols in audited.audited(wheel)["abi3"].items()
                    if set(symbols) - OWN_SYMBOLS}
    if ours:
        print(wheel.name, sum(map(len, ours.values())), "violations")
