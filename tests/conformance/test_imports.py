"""Real packages in real environments: cuvet's verdict against what Python does when it loads each."""
import functools

import pytest

from tests.support import cache, pairings
from tests.support.run import check, cuvet, findings

outcome = functools.cache(pairings.really_load)
# It finds all its symbols, and crashes on a C++ type that has changed. Only the warning of its open range tells.
CRASHING = "torchao==0.14.1", "torch-2.8.0"


@pytest.fixture(scope="module")
def this_machine(tmp_path_factory):
    path = tmp_path_factory.mktemp("target") / "this.json"
    cuvet("targets", "--capture", "-o", path, env={"LD_LIBRARY_PATH": ""}, code=None)
    return path


@pytest.mark.parametrize("requirement, environment", pairings.PAIRINGS)
def test_imports_go_as_predicted(requirement, environment, this_machine):
    printed = outcome(requirement, environment)
    report = check(cache.real_wheel(requirement), "--with", pairings.site_packages(environment), "--target",
                   this_machine, "--env", f"LD_LIBRARY_PATH={pairings.library_path(environment)}", code=None)
    # What is said of labels alone must not be what catches a broken pairing.
    said = [each for each in report["findings"] if each["severity"] != "note" and each["rule"] != "false-label"]
    if printed is None:
        assert findings(report, severity="error") == []
    elif (requirement, environment) == CRASHING:
        assert "bad_alloc" in printed and any("C++ API of torch" in each["message"] for each in findings(report))
    else:
        assert any(each["predicts"] and each["predicts"] in printed for each in said), printed


def test_imports_are_many_and_often_broken():
    broken = [each for each in pairings.PAIRINGS if outcome(*each)]
    print(f"{len(pairings.PAIRINGS)} pairings, {len(broken)} broken")
    assert len(pairings.PAIRINGS) >= 60 and 25 <= len(broken) <= len(pairings.PAIRINGS) - 20
