"""Wheel variants, and the CUDA constraints of conda packages."""
import json

import pytest

from tests.support.build import wheel_files, write, zip_bytes
from tests.support.packages import CONDA_INDEX, conda
from tests.support.reports import scan_validator
from tests.support.run import scan

TAG = "cp312-abi3-linux_x86_64"
INFO = "demo-1.0.dist-info/variant.json"


def variant_text(label="cu12", **features):
    return json.dumps({"default-priorities": {"namespace": ["nvidia"]}, "variants": {label: {"nvidia": features}}})


def variant_wheel(files, text, label="cu12"):
    return write(f"demo-1.0-{TAG}-{label}.whl", zip_bytes(wheel_files({**files, **({INFO: text} if text else {})})))


def conda_package(files, *depends, constrains=()):
    return write("demo.conda", conda(files, index={**CONDA_INDEX, "depends": depends, "constrains": constrains}))


def test_a_report_keeps_variants_and_constraints():
    report = scan(conda_package({}, constrains=["__cuda >=12"]),
                  variant_wheel({}, "\ufeff" + variant_text(sm_arch=["80_real", "90_virtual"])))
    scan_validator().validate(report)
    by_type = {each["type"]: each for each in report["packages"]}
    assert by_type["conda"]["constraints"] == ["__cuda >=12"]
    assert by_type["pypi"]["variant"] == {"label": "cu12", "properties": [
        {"namespace": "nvidia", "feature": "sm_arch", "values": ["80_real", "90_virtual"]}]}
    assert scan(write("report.json", json.dumps(report))) == report


@pytest.mark.parametrize("text, flaw", [
    ('{"variants":\n{,', "line 2"),
    ('{"variants": {"a": {}, "b": {}}}', '"variants" must hold one object'),
    ('{"variants": {"a": {"nvidia": []}}}', '"nvidia" must be an object'),
    (variant_text(sm_arch=[80]), '"sm_arch" must be a list of strings'),
])
def test_a_variant_that_cannot_be_read_keeps_its_place(text, flaw):
    assert scan(variant_wheel({}, text))["packages"][0]["variant"]["flaw"].startswith(f"{INFO}: {flaw}")
