"""cuvet rules, and the page that says the same."""
import re

import pytest

from tests.support.rules_page import PAGE, expected_page
from tests.support.run import ROOT, cuvet


def found(*words):
    return [each["id"] for each in cuvet("rules", *words, "--format", "json").json["rules"]]


def test_every_rule_is_listed_and_explained():
    listing = cuvet("rules").out
    for rule in cuvet("rules", "--format", "json").json["rules"]:
        assert re.search(f"^{rule['id']} +{re.escape(rule['summary'][:40])}", listing, re.M)
        assert 50 < len(rule["explanation"]) < 1000
        assert " ".join(rule["explanation"].split()) in " ".join(cuvet("rules", rule["id"]).out.split())
        assert all(rule["id"] in found(symptom) for symptom in rule["symptoms"])


@pytest.mark.parametrize("error, rule", [
    ("RuntimeError: CUDA error: no kernel image is available for execution on the device\nFor", "no-kernel-image"),
    ("no kernel image", "no-kernel-image"), ("CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "ptx-too-new"),
    ("Unsupported toolchain", "ptx-too-new"), ("unsatisfied condition: cuda>=12.6, please update", "driver-too-old"),
    ("exec /usr/bin/python3: exec format error", "wrong-machine"),
    ("ImportError: libcudart.so.11.0: cannot open shared object file: No such file or directory", "missing-library"),
    ("/lib/libc.so.6: version `GLIBC_2.32' not found (required by _C.so)", "missing-version"),
    ("libxla.so: undefined symbol: cudnnBackendPopulateCudaGraph, version libcudnn_graph.so.9", "missing-symbol"),
    ("file too short", "missing-library"), ("That 'demo' NIF library needs erts-15.1 or newer", "nif-version"),
    ("libstdc++.so.6: version `GLIBCXX_3.4.30' not found", "missing-version"),
    ("Error relocating /app/_C.so: __printf_chk: symbol not found", "wrong-machine"),
])
def test_a_rule_is_found_by_the_error_that_was_met(error, rule):
    assert found(error)[0] == rule and len(found(error)) <= 5
    assert found(*error.split()) == found(error)


def test_the_parts_around_a_gap_must_all_be_there_in_their_order():
    assert found("the NIF library needs a later erts or newer") == ["nif-version"]
    for text in "the NIF library needs a later erts", "erts or newer is what the NIF library needs":
        assert "no rule has" in cuvet("rules", text, code=2).err


def test_a_wrong_id_or_format_is_refused():
    assert "did you mean ptx-too-new?" in cuvet("rules", "ptx-to-new", code=2).err
    assert "no rule has" in cuvet("rules", "out of memory", code=2).err
    assert "text, json" in cuvet("rules", "--format", "sarif", code=2).err


def test_each_further_symptom_belongs_to_a_rule():
    rows = [line for line in (ROOT / "rules" / "data" / "symptoms.tsv").read_text().splitlines() if line[0] != "#"]
    assert {row.split("\t")[0] for row in rows[1:]} <= set(found())


def test_the_page_of_rules_is_current():
    assert PAGE.read_text() == expected_page(), "run: python3 -m tests.support.rules_page"
