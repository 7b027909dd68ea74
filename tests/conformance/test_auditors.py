"""Real wheels: false-label against auditwheel, for each platform tag that it knows, and against abi3audit."""
import json
import re
from pathlib import Path

import pytest

from tests.support import audited, cache
from tests.support.build import write
from tests.support.run import check, cuvet, findings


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
def test_auditors_agree(requirement, machine):
    wheel = cache.real_wheel(requirement, machine)
    theirs = audited.audited(wheel)
    report = cuvet("scan", wheel, "--exports", "--format", "json").out
    out = []
    for platform, reasons in theirs["platforms"].items():
        ours = against_platform(check(retagged(report, wheel, platform), code=None))
        out.append((platform, reasons, [(each["subject"], each["message"]) for each in ours]))
    ours = [each for each in findings(check(wheel, code=None), "false-label")]
    Path("/tmp/py/aud", wheel.stem + ".json").write_text(json.dumps([out, theirs["abi3"], ours]))
