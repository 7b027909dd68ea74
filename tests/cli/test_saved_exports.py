"""A report that was saved with --exports gives the artifact's own findings."""
import json
from pathlib import Path

import pytest

from tests.support.build import DIRECTORY, tree, wheel, write
from tests.support.gate import check_with
from tests.support.loading import elf_extension, elf_library, summary
from tests.support.reports import STORED_REPORT, full_image, full_wheel, scan_validator
from tests.support.run import check, cuvet, scan
from tests.support.shared_object import Export, Import

BASE = "libbase.so"


def saved(*paths, name="report.json"):
    cuvet("scan", *paths, "--exports", "--format", "json", "-o", name)
    return name


def judged(*words):
    report = check(*words, "--target", "h100:580", code=None)
    return {key: report[key] for key in ("verdict", "findings", "assumptions")}


def missing(*words):
    return [subject for _, rule, subject in summary(judged(*words)) if rule == "missing-symbol"]


def base_and_user(imports, **options):
    return (wheel({f"base/{BASE}": elf_library(BASE, **options)}, "base"),
            wheel({"demo/_C.so": elf_extension(BASE, imports=imports, runpath="$ORIGIN/../base")}, requires=["base"]))


VERSIONED = {"exports": [Export("f", "V1", hidden=True), Export("f", "V2"), Export("old", "V2", hidden=True)],
             "versions": ["V1", "V2", "V3"]}
LONG = [f"_ZN{'4long' * 60}{number}" for number in range(8000)]
BINDINGS = {
    "plain": ({"exports": ["f", "g"]}, ["f", "h"], ["h"]),
    "no exports at all": ({}, ["f"], ["f"]),
    "versions": (VERSIONED, [Import("f", "V1", BASE), Import("f", "V3", BASE)], ["f"]),
    "only a hidden version": (VERSIONED, ["f", "old"], ["old"]),
    "odd names": ({"exports": ["a\nb", "c\\x0ad", "\x01e"]}, ["a\nb", "c\nd", "\x01e"], ["c\\x0ad"]),
    "megabytes of names": ({"exports": LONG}, [*LONG[::97], LONG[0] + "x"], [LONG[0] + "x"]),
}


@pytest.mark.parametrize("name", BINDINGS)
def test_symbols_bind_to_a_report_as_to_the_library(name):
    options, imports, lost = BINDINGS[name]
    base, user = base_and_user(imports, **options)
    assert missing(user, "--with", base) == lost
    assert judged(user, "--with", saved(base)) == judged(user, "--with", base)
    assert judged(saved(user, base)) == judged(user, base)


def test_exports_may_come_in_any_order_and_are_no_part_of_a_record_s_size():
    names = [f"name{number}" for number in range(3000)]
    base, user = base_and_user([*names[::7], "gone"], exports=names)
    report = scan(base, "--exports")
    report["files"][0]["exports"].reverse()
    write("report.json", json.dumps(report, sort_keys=True))
    assert missing(user, "--with", "report.json", "--max-metadata", 10000) == ["gone"]


@pytest.mark.parametrize("inputs", [["app", "lib"], ["app/_C.so", f"lib/{BASE}"]], ids=["directories", "files"])
def test_a_runpath_still_leads_from_one_input_to_another(inputs):
    tree(".", {"app/_C.so": elf_extension(BASE, imports=["f", "g"], runpath="$ORIGIN/../lib"),
               f"lib/{BASE}": elf_library(BASE, exports=["f"]), f"decoy/{BASE}": elf_library(BASE, exports=["g"])})
    user, base = inputs
    assert missing(user, "--with", "decoy", "--with", base) == ["g"]
    assert (judged(saved(user), "--with", "decoy", "--with", saved(base, name="base.json"))
            == judged(user, "--with", "decoy", "--with", base))


def test_a_directory_keeps_its_size():
    top = tree("top", {"_C.so": elf_extension(), "weights.txt": "x" * 50000, "empty": DIRECTORY})
    found = check_with({"max_size": 40000}, top, code=1)["findings"]
    assert check_with({"max_size": 40000}, saved(top), code=1)["findings"] == found
    assert check_with({"max_size": 60000}, saved(top))["verdict"] == "pass"


def test_it_fits_the_schema_and_reads_back_as_itself():
    paths = [full_wheel(), full_image(), tree("top", {BASE: elf_library(BASE, **VERSIONED)})]
    report = json.loads(Path(saved(*paths)).read_text())
    scan_validator().validate(report)
    assert all("exports" in each for each in report["files"] + report["removed"] if each["format"] == "elf")
    assert scan("report.json", "--exports") == report
    assert scan("report.json") == scan(*paths)


def test_exports_that_were_not_saved_do_not_come_back_as_none():
    assert not any("exports" in each for each in scan(STORED_REPORT, "--exports")["files"])


def test_a_report_cannot_make_embed_open_a_file():
    path = full_wheel()
    report = scan(path, "--exports")
    report["inputs"][0]["disk_path"] = str(path.resolve())
    assert "report" in cuvet("embed", write("saved.json", json.dumps(report)), "-o", "out", code=2).err


def test_the_option_needs_a_json_report():
    assert "--exports needs --format json" in cuvet("scan", full_wheel(), "--exports", code=2).err
    cuvet("scan", full_wheel(), "--exports", "--report", "json=report.json")
    assert '"exports"' in Path("report.json").read_text()
