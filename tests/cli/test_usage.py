"""The command line itself: what it accepts, what it refuses, and how it says so."""
import re
from pathlib import Path

import pytest

from tests.support.run import cuvet, scan
from tests.support.samples import demo_wheel

COMMANDS = ["scan", "check", "diff", "extract", "embed", "targets", "rules"]


def test_version_gives_the_date_of_the_tables():
    assert re.fullmatch(r"cuvet \d+\.\d+\.\d+ \(tables of \d{4}-\d\d-\d\d\)\n", cuvet("--version").out)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(command):
    assert f"  cuvet {command}" in cuvet("--help").out.partition("Examples")[2]
    assert f"  cuvet {command}" in cuvet(command, "--help").out.partition("Examples")[2]
    assert cuvet("help", command).out == cuvet(command, "-h").out


@pytest.mark.parametrize("words, message", [
    ([], "no command given"),
    (["chek"], "did you mean check?"),
    (["scan"], "usage: cuvet scan INPUT..."),
    (["diff", "a"], "usage: cuvet diff OLD NEW"),
    (["check", "a", "--traget", "h100"], "unknown option --traget; did you mean --target?"),
    (["scan", "a", "-=x"], "unknown option -"),
    (["scan", "a", "--strict"], "--strict belongs to another command"),
    (["scan", "a", "--format", "jsno"], "did you mean json?"),
    (["scan", "a", "--format", "sarif"], "scan has no format 'sarif'"),
    (["scan", "a", "--report", "json"], "--report needs FORMAT=FILE"),
    (["scan", "a", "--report", "json=x", "-o", "x"], "two reports would go to x"),
    (["scan", "a", "--merge", "x"], "--merge needs --format spdx or cyclonedx"),
    (["scan", "a", "--jobs", "0"], "--jobs needs a whole number above 0, not '0'"),
    (["scan", "a", "--max-payload", "99999999999999G"], "--max-payload needs a whole number"),
    (["check", "a", "--target", ""], "--target needs a value"),
    (["check", "a", "--target", "--strict"], "--target needs a value"),
    (["check", "a", "--strict=no"], "--strict takes no value"),
    (["check", "a", "--driver", "535", "--driver", "550"], "--driver is given twice"),
    (["scan", "absent.whl"], "absent.whl: cannot open: No such file or directory"),
    (["scan", "/dev/zero"], "/dev/zero: is a device"),
    (["scan", "\x1b[2J"], "\\x1b[2J: cannot open"),
])
def test_wrong_usage_is_named(words, message):
    result = cuvet(*words, code=2)
    assert message in result.err
    assert result.out == ""


def test_options_may_be_spelled_every_usual_way():
    wheel = demo_wheel()
    Path("--odd").write_bytes(Path(wheel).read_bytes())
    expected = scan(wheel)
    assert cuvet("scan", "-fjson", "-j1", wheel).json == expected
    assert cuvet("scan", wheel, "--format=json", "--max-payload", "1M", wheel).json == expected
    assert cuvet("scan", "-f", "json", "--", "--odd").json["inputs"][0]["path"] == "--odd"


@pytest.mark.parametrize("command", ["scan", "check", "diff"])
def test_each_format_that_help_lists_is_written_from_one_scan(command):
    formats = cuvet(command, "--help").out.partition("Formats\n")[2].partition("\n")[0].strip().split(", ")
    formats = [name for name in formats if name != "openvex"]  # which needs bulletins
    inputs = [demo_wheel()] * (2 if command == "diff" else 1)
    fixed_time = {"SOURCE_DATE_EPOCH": "1700000000"}
    alone = {name: cuvet(command, *inputs, "--format", name, env=fixed_time).out for name in formats}
    assert len(set(alone.values())) == len(formats) >= 4

    cuvet(command, *inputs, *(f"--report={name}=out.{name}" for name in formats), env=fixed_time)
    # A scan's JSON also holds the hashes that an SBOM beside it had computed.
    for name in set(formats) - ({"json"} if command == "scan" else set()):
        assert Path(f"out.{name}").read_text() == alone[name]


def test_a_wrong_source_date_is_refused():
    assert "SOURCE_DATE_EPOCH" in cuvet("scan", demo_wheel(), env={"SOURCE_DATE_EPOCH": "today"}, code=2).err
