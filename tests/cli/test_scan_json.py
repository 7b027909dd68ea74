"""The JSON of scan: its public keys, and that its schema describes all of it."""
import json

import pytest

from tests.support.build import Symlink, extension, fatbin, library, tree, wheel, write
from tests.support.nvidia import cudart
from tests.support.loading import nif
from tests.support.reports import ODD_NAMES, SITE, cudnn_user, full_image, full_wheel, odd_tar, scan_validator
from tests.support.run import FIXTURES, cuvet, file_named, scan


def test_a_wheel_has_the_public_keys():
    path = wheel({"demo/_C.so": cudnn_user(["80 90a p90"] * 2, machine="aarch64")}, tag="cp312-abi3-linux_aarch64")
    report = scan(path)
    assert (report["schema_version"], report["report"], report["unread"]) == (1, "scan", [])
    assert report["inputs"] == [{"path": path.name, "kind": "wheel", "role": "subject", "size": path.stat().st_size}]
    assert [report["summary"][key] for key in ("sass", "ptx", "ptx_isa")] == [
        ["sm_80", "sm_90a"], ["compute_90"], "8.4"]
    assert [(each["name"], each["version"], each["purl"]) for each in report["packages"]] == [
        ("demo", "1.0", "pkg:pypi/demo@1.0")]
    [file] = report["files"]
    assert (file["path"], file["machine"], file["soname"]) == (f"{path.name}!/demo/_C.so", "aarch64", None)
    assert [(each["kind"], each["arch"], each.get("isa"), each["section"], each["count"])
            for each in file["device_code"]] == [("sass", "sm_80", None, ".nv_fatbin", 2),
                                                 ("sass", "sm_90a", None, ".nv_fatbin", 2),
                                                 ("ptx", "compute_90", "8.4", ".nv_fatbin", 2)]
    assert file["needs"][0] == {"soname": "libcudnn_graph.so.9", "versions": ["libcudnn_graph.so.9"],
                                "symbols": ["cudnnBackendPopulateCudaGraph"],
                                "symbol_versions": ["libcudnn_graph.so.9"]}
    assert "ncclMemFree" in file["imports"] and "cudnnBackendPopulateCudaGraph" not in file["imports"]
    assert [[entry["arch"] for entry in unit["entries"]] for unit in file["units"]] == [
        ["sm_80", "sm_90a", "compute_90"]] * 2


def test_coverage_and_floors_are_derived():
    report = scan(write("_C.so", cudnn_user(["80 p90"])))
    covers = {each["arch"]: each["cover"] for each in report["summary"]["coverage"]}
    assert [covers[arch] for arch in ("sm_75", "sm_86", "sm_90")] == ["none", "native", "jit"]
    assert report["files"][0]["coverage"] == covers
    assert {each["arch"]: each["oldest_driver"] for each in report["summary"]["coverage"]}["sm_90"]["cuda"] == "12.4"
    assert {"library": "cudnn", "version": "9.5", "symbol": "cudnnBackendPopulateCudaGraph",
            "path": "_C.so"} in report["summary"]["floors"]


def test_without_kernels_no_gpu_is_judged():
    summary = scan(write("plain.so", library()))["summary"]
    assert (summary["sass"], summary["ptx_isa"], summary["coverage"], summary["oldest_driver"]) == ([], None, [], None)


def test_a_component_names_its_file():
    report = scan(tree("dir", {"a.so": library(), "b.so": cudart("12.8")}))
    [component] = report["components"]
    assert (component["name"], component["version"], component["path"]) == ("cudart", "12.8", "dir/b.so")
    assert report["files"][component["file"]]["path"] == "dir/b.so" and component["evidence"]


def test_an_image_has_layers_steps_removed_files_and_its_system():
    report = scan(full_image())
    file = file_named(report, "_C.so")
    assert (file["name"], file["layer"], file["step"]) == (SITE + "demo/_C.so", 2, "RUN step 2")
    assert report["packages"][file["package"]]["name"] == "demo"
    assert "maybe" in [file["imports"][position] for position in file["weak_imports"]]
    volume = report["volumes"][file["volume"]]
    assert (volume["system"]["os_id"], volume["image"]["env"]) == ("debian", ["LD_LIBRARY_PATH=/opt/lib"])
    nodes = {each["name"]: each for each in volume["nodes"]}
    assert nodes["usr/lib/libplain.so.1"]["link"] == "libplain.so.1.0"
    assert nodes["opt/lib/libalias.so"]["file"] == nodes["opt/lib/libcudnn_graph.so.9"]["file"]
    assert "usr/lib/libscript.so" in nodes and "etc/os-release" not in nodes
    [removed] = report["removed"]
    assert (removed["name"], removed["added_by"], removed["removed_by"]) == ("usr/lib/libgone.so", 1, 2)
    assert removed["device_code"][0]["arch"] == "sm_70" and "sm_70" not in report["summary"]["sass"]


def test_a_nif_behind_a_link_has_its_application():
    write("cache/libexla.so", nif(module="Elixir.EXLA.NIF"))
    tree("lib/exla", {"ebin/exla.app": '{application, exla, [{vsn, "0.9.2"}]}.',
                      "priv/libexla.so": Symlink("../../../cache/libexla.so")})
    assert file_named(scan("lib"), "libexla.so")["nif"] == {
        "module": "Elixir.EXLA.NIF", "api": "2.16", "min_erts": "erts-12.0", "application": "exla"}


def test_odd_names_stay_distinct_printable_text():
    names = [each["name"] for each in scan(write("odd.tar", odd_tar()))["files"]]
    assert len(set(names)) == len(ODD_NAMES) and all(name.isprintable() for name in names)
    assert {"a\\xff.so", "a\\x5cxff.so", "a\\x0a.so", "a\u00e9\U0001f600.so"} <= set(names)


def test_bytes_do_not_depend_on_the_number_of_jobs():
    path = full_image()
    assert len({cuvet("scan", path, "--format", "json", "--jobs", jobs).out for jobs in (1, 2, 7)}) == 1


def test_hashes_are_computed_only_for_an_sbom():
    path = full_wheel()
    assert "sha256" not in cuvet("scan", path, "--format", "json").out
    assert all("sha256" in each for each in scan(path, "--report", "spdx=sbom.json")["files"])


ARTIFACTS = {
    "wheel": (full_wheel, 0),
    "image": (full_image, 0),
    "odd names": (lambda: write("odd.tar", odd_tar()), 0),
    "real toolchain outputs": (lambda: FIXTURES / "driver" / "images", 0),
    "damage": (lambda: wheel({"demo/_C.so": extension(units=["80"])[:5000], "demo/k.fatbin": fatbin("80")[:-9]}), 3),
}


@pytest.mark.parametrize("name", ARTIFACTS)
def test_the_schema_describes_every_key(name):
    make, code = ARTIFACTS[name]
    report = scan(make(), "--report", "cyclonedx=sbom.json", code=code)
    scan_validator().validate(report)
    assert report["summary"]["complete"] == (code == 0)


@pytest.mark.parametrize("old, new", [('"soname": null', '"so_name": null'), ('"sm_80"', '"80"'),
                                      ('"8.4"', "8.4"), ('"units": [', '"surprise": 1, "units": [')])
def test_the_schema_refuses_another_shape(old, new):
    text = cuvet("scan", full_wheel(), "--format", "json").out
    assert old in text and not scan_validator().is_valid(json.loads(text.replace(old, new)))


def test_a_driver_is_spelled_as_nvidia_does():
    path = write("k.fatbin", fatbin("80", "13.0"))
    assert scan(path)["summary"]["oldest_driver"]["driver"] == "580.65.06"
    assert "cuvet:cuda:oldest_driver=580.65.06" in cuvet("scan", path, "--format", "spdx").out
