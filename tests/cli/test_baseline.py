"""cuvet check --baseline: only findings that are new, or worse, fail."""
import json
from pathlib import Path

import pytest

from tests.support.build import calling, extension, fake, tree, wheel, write
from tests.support.gate import check_with, release, units, using_glibc, validate
from tests.support.run import FIXTURES, check, cuvet
from tests.support.samples import HOSTILE_NAME


def record(*words):
    cuvet("check", *words, "--format", "json", "-o", "baseline.json", code=None)
    assert json.loads(Path("baseline.json").read_text())["findings"]


def new_findings(*words, code):
    report = validate(check(*words, "--baseline", "baseline.json", code=code), "check")
    return [each for each in report["findings"] if not each["waived"]]


@pytest.mark.parametrize("old_name, new_name", [
    ("demo/_C.cpython-311-x86_64-linux-gnu.so", "demo/_C.cpython-312-x86_64-linux-gnu.so"),
    ("demo.libs/libk-1a2b3c4d.so.1", "demo.libs/libk-5e6f7a8b.so.1"),
    ("demo/_C.so", "demo/native/_C.so"),
    (HOSTILE_NAME, HOSTILE_NAME),
])
def test_known_findings_pass_across_a_version_bump(old_name, new_name):
    record(wheel({old_name: extension(units=["80"])}, tag="cp311-cp311-linux_x86_64", directory="a"), "--sm", "9.0")
    new = wheel({new_name: extension(units=["80"])}, version="2.0rc1", tag="cp312-cp312-linux_x86_64", directory="b")
    assert new_findings(new, "--sm", "9.0", code=0) == []


def test_a_new_file_or_target_is_a_new_finding():
    record(release("1.0", "80"), "--sm", "9.0")
    more = wheel({"demo/_C.so": extension(units=["80"]), "demo/b.so": extension(units=["80"])}, version="1.1")
    assert [each["path"].split("!/")[1] for each in new_findings(more, "--sm", "9.0", code=1)] == ["demo/b.so"]
    assert [each["target"] for each in new_findings(release("1.2", "80"), "--sm", "9.0;10.0", code=1)] == ["sm_100"]


def test_a_finding_does_not_pass_to_a_namesake_that_was_sound():
    bad, good = extension(units=["80"]), extension(units=["90"])
    record(tree("old", {"a/libk.so": bad, "b/libk.so": good}), "--sm", "9.0")
    assert len(new_findings(tree("new", {"b/libk.so": bad}), "--sm", "9.0", code=1)) == 1


def test_more_kernels_are_worse_and_fewer_are_not():
    flags = ("--sm", "9.0", "--strict")
    record(release("1.0", *units(kernel_a="80 90", kernel_b="80", kernel_c="80", kernel_d="80 90")), *flags)
    assert new_findings(release("1.1", *units(kernel_a="80 90", kernel_b="80")), *flags, code=0) == []
    assert new_findings(release("1.2", *units(kernel_a="80 90", kernel_d="80")), *flags, code=1)


def test_a_higher_version_is_worse_and_a_lower_is_not():
    record(release("1.0", **using_glibc("2.34")), "--glibc", "2.17")
    assert new_findings(release("1.1", **using_glibc("2.28")), "--glibc", "2.17", code=0) == []
    assert new_findings(release("1.2", **using_glibc("2.38")), "--glibc", "2.17", code=1)


def test_a_higher_severity_is_worse():
    build = release("1.0", "80 p80")
    record(build, "--sm", "9.0")
    assert new_findings(build, "--sm", "9.0", "--no-jit", code=1)


def test_one_more_missing_symbol_is_new():
    def build(name, *symbols):
        user = extension(calling(*symbols), links=[fake("libdep.so.1", *symbols)], flags=["-Wl,-rpath,$ORIGIN"])
        return tree(name, {"_C.so": user, "libdep.so.1": fake("libdep.so.1", "other")})

    record(build("old", "first"))
    assert new_findings(build("same", "first"), code=0) == []
    assert [each["subject"] for each in new_findings(build("new", "first", "second"), code=1)] == ["second"]


def test_a_build_that_is_over_its_budget_may_shrink_but_not_grow():
    write("baseline.json", json.dumps(check_with({"max_size": 100}, release("1.0", "80 90"), code=1)))
    assert new_findings(release("1.1", "80"), "--policy", "policy.json", code=0) == []
    assert new_findings(release("1.2", "70 80 90"), "--policy", "policy.json", code=1)


def test_a_report_that_was_made_with_a_baseline_can_replace_it():
    record(release("1.0", "80"), "--sm", "9.0")
    cuvet("check", release("1.1", "80"), "--sm", "9.0", "--baseline", "baseline.json", "-f", "json", "-o",
          "baseline.json")
    assert new_findings(release("1.2", "80"), "--sm", "9.0", code=0) == []


def test_a_baseline_that_powershell_saved_works():
    build = release("1.0", "80")
    write("baseline.json", json.dumps(check(build, "--sm", "9.0", code=1), indent=4).encode("utf-16"))
    assert new_findings(build, "--sm", "9.0", code=0) == []


def test_a_baseline_does_not_hide_what_could_not_be_read():
    build = wheel({"a.so": extension(units=["80"]), "b.so": extension()[:2000]})
    record(build, "--sm", "9.0")
    assert new_findings(build, "--sm", "9.0", code=3) == []


@pytest.mark.parametrize("text, message", [
    ('{"schema_version": 1, "files": []}', "not a baseline; write one with cuvet check --format json"),
    ('{"schema_version": 2, "findings": []}', "reads version 1 of reports, not 2"),
    ('{"schema_version": 1, "findings": [\n{"rule": "x"}]}', 'line 2, column 1: "findings": "severity" is missing'),
    ('{"schema_version": 1, "findings": [', "but the file ends"),
])
def test_what_is_no_baseline_is_refused(text, message):
    error = cuvet("check", release("1.0"), "--baseline", write("baseline.json", text), code=2).err
    assert error.startswith("cuvet: baseline.json: ") and message in error


def test_a_baseline_of_version_1_still_opens():
    write("baseline.json", (FIXTURES / "policy" / "baseline-v1.json").read_bytes())
    build = release("2.0", "80", **using_glibc("2.34"))
    assert len(check(build, "--target", "h100:535", "--glibc", "2.28", code=1)["findings"]) == 2
    assert new_findings(build, "--target", "h100:535", "--glibc", "2.28", code=0) == []
