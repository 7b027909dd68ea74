"""The JSON, SARIF and JUnit of cuvet check."""
import json
import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from tests.support.build import extension, tree, wheel
from tests.support.gate import release, units, validate
from tests.support.run import check, cuvet
from tests.support.samples import HOSTILE_NAME, demo_wheel


def sarif(*words, code=1):
    document = cuvet("check", *words, "--format", "sarif", code=code).json
    assert document["version"] == "2.1.0" and "sarif" in document["$schema"]
    [run] = document["runs"]
    return run


def uri(result):
    return result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]


def fingerprints(run):
    return [each["partialFingerprints"]["primaryLocationLineHash"] for each in run["results"]]


def junit(*words, code=1):
    """The outcome of each case, by suite. The counts must agree with the cases."""
    root = ElementTree.fromstring(cuvet("check", *words, "--format", "junit", code=code).out)
    for element in [root, *root]:
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            assert int(element.get(attribute)) == len(list(element.iter(tag)))
    return root, {suite.get("name"): [case[0].tag if len(case) else "passed" for case in suite.iter("testcase")]
                  for suite in root}


def damaged():
    return wheel({"demo/_C.so": extension(units=["80"])[:2000]})


def test_json_has_a_verdict_for_each_target_and_says_what_it_read():
    build = release("1.0", "80")
    report = validate(check(build, "--target", "a100:535", "--sm", "9.0", code=1), "check")
    assert [(each["name"], each["verdict"], each["cuda"]) for each in report["targets"]] == [
        ("a100:535", "pass", "12.2"), ("sm_90", "fail", None)]
    assert [each["path"] for each in report["inputs"]] == [str(build)]
    assert report["checked"] == [f"{build}!/demo/_C.so"]
    assert validate(check(damaged(), code=3), "check")["unread"]
    assert validate(check(demo_wheel(), "--target", "jetson-orin-nano:6.2", code=1), "check")["assumptions"]


def test_one_scan_writes_every_format():
    formats = ["json", "sarif", "junit", "markdown", "html"]
    words = ("check", release("1.0", "80"), "--sm", "9.0")
    text = cuvet(*words, *(f"--report={each}=out.{each}" for each in formats), code=1).out
    assert "no-kernel-image" in text
    for each in formats:
        assert Path(f"out.{each}").read_text() == cuvet(*words, "--format", each, code=1).out


def test_sarif_has_what_github_requires():
    run = sarif(demo_wheel(), "--target", "jetson-orin-nano:6.2")
    rules = run["tool"]["driver"]["rules"]
    for rule in rules:
        assert 0 < len(rule["shortDescription"]["text"]) <= 1024 and 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert rule["help"]["text"]
    assert {"no-kernel-image", "missing-symbol"} <= {each["ruleId"] for each in run["results"]}
    for result in run["results"]:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        assert uri(result) == demo_wheel() and f"{demo_wheel()}!/" in result["message"]["text"]
        assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 1}
    assert len(set(fingerprints(run))) == len(run["results"])


@pytest.mark.parametrize("directory", ["dist", "name:tag", "a b#c?d%e", "caf\u00e9"])
def test_a_sarif_location_is_a_relative_uri_without_a_scheme(directory):
    build = wheel({"demo/_C.so": extension(units=["80"])}, directory=directory)
    for spelling in (build, f"./{build}", build.absolute()):
        [result] = sarif(spelling, "--sm", "9.0")["results"]
        assert re.fullmatch(r"[\w%./~-]+", uri(result), re.A) and unquote(uri(result)) == str(build)


def test_a_sarif_location_never_leaves_the_working_directory(monkeypatch):
    build = release("1.0", "80").absolute()
    Path("inner").mkdir()
    monkeypatch.chdir("inner")
    for spelling in (build, f"../{build.name}"):
        assert [uri(each) for each in sarif(spelling, "--sm", "9.0")["results"]] == [build.name]


def test_sarif_fingerprints_outlast_a_version_bump():
    old, new = (fingerprints(sarif(release(version, "80"), "--sm", "9.0;10.0")) for version in ("1.0", "1.1"))
    assert old == new and len(set(old)) == 2


def test_a_sarif_level_is_error_exactly_when_the_finding_fails():
    build = release("1.0", *units(kernel_a="80 90", kernel_b="80"))
    assert [each["level"] for each in sarif(build, "--sm", "9.0", code=0)["results"]] == ["warning"]
    assert [each["level"] for each in sarif(build, "--sm", "9.0", "--strict")["results"]] == ["error"]
    [waived] = sarif(build, "--sm", "10.0", "--ignore", "no-kernel-image", code=0)["results"]
    assert (waived["level"], waived["suppressions"][0]["justification"]) == ("note", "--ignore no-kernel-image")


def test_sarif_tells_a_clean_run_from_an_incomplete_one():
    clean = sarif(release("1.0", "80"), code=0)
    assert clean["results"] == [] and clean["invocations"][0]["executionSuccessful"]
    [invocation] = sarif(damaged(), code=3)["invocations"]
    assert not invocation["executionSuccessful"]
    assert "demo/_C.so" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_junit_has_a_case_for_a_passing_target_too():
    root, outcomes = junit(release("1.0", "80"), "--sm", "8.0;9.0")
    assert outcomes == {"sm_80": ["passed"], "sm_90": ["failure"], "any target": ["passed"]}
    [failure] = root.iter("failure")
    assert failure.get("type") == "no-kernel-image" and "code=sm_90" in failure.text


def test_junit_keeps_warnings_waivers_and_unread_parts_apart_from_failures():
    partial = release("1.1", *units(kernel_a="80 90", kernel_b="80"))
    assert junit(partial, "--sm", "9.0", code=0)[1]["sm_90"] == ["system-out", "passed"]
    assert junit(partial, "--sm", "9.0", "--strict")[1]["sm_90"] == ["failure"]
    assert junit(partial, "--sm", "10.0", "--ignore", "no-kernel-image", code=0)[1]["sm_100"] == ["skipped", "passed"]
    outcomes = junit(damaged(), "--sm", "8.0", code=3)[1]
    assert outcomes["sm_80"] == ["skipped"] and set(outcomes["any target"]) == {"error"}


def test_hostile_names_stay_text():
    build = tree("build", {"]]>{0}\uffff" + HOSTILE_NAME: extension(units=["80"])})
    root, _ = junit(build, "--sm", "9.0")
    assert {each.tag for each in root.iter()} == {"testsuites", "testsuite", "testcase", "failure", "system-out"}
    shown = json.loads(cuvet("check", build, "--sm", "9.0", "-f", "json", code=1).out)["findings"][0]["path"]
    assert shown in next(root.iter("failure")).text and root[0][0].get("name").endswith(shown)
    [result] = sarif(build, "--sm", "9.0")["results"]
    assert "\\[l\\](http:x)" in result["message"]["text"] and "{{0}}" in result["message"]["text"]
    assert "\x1b" not in result["message"]["text"]
