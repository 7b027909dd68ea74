"""Images and root file systems that real tools made, against what those tools say of them."""
import os
import re
import subprocess
from pathlib import Path

from tests.bench import measure
from tests.support.build import DIRECTORY, library, tree
from tests.support.cache import NVIDIA_CU12, TORCH
from tests.support.layer_stacks import compare_with_umoci
from tests.support.layouts import image_volume, marked, marks
from tests.support.real_image import SITE_PACKAGES, debian_root, debian_tar, real_image
from tests.support.run import PROGRAM, scan

GIB = 1 << 30


def output(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def test_hundreds_of_random_layer_stacks_merge_as_umoci_unpacks_them():
    assert compare_with_umoci(range(1000, 1600)) >= 400


def test_layers_that_umoci_wrote_are_read():
    rootless = ["--rootless"] if os.getuid() else []
    output("umoci", "init", "--layout", "oci")
    output("umoci", "new", "--image", "oci:demo")
    tree("files", {"a.so": marked("a"), "old/b.so": marked("b")})
    output("umoci", "insert", *rootless, "--image", "oci:demo", "files", "/opt")
    output("umoci", "insert", *rootless, "--image", "oci:demo", "--whiteout", "/opt/old")
    assert marks(scan("oci")) == {"oci!/opt/a.so": "a"}


def cache_in(report):
    return [(each["soname"], each["path"]) for each in report["volumes"][0]["system"]["ld_cache"]]


def cache_by_ldconfig(root):
    return re.findall(r"\t(\S+) \(.*\) => (.*)", output("/sbin/ldconfig", "-p", "-C", Path(root, "etc/ld.so.cache")))


def test_each_form_of_cache_that_ldconfig_writes_is_read():
    tree("root", {"etc/os-release": "", "etc/ld.so.conf": "/opt/lib\n", "var/cache/ldconfig": DIRECTORY,
                  **{f"opt/lib/lib{each}.so.1": library(soname=f"lib{each}.so.1") for each in "abc"}})
    for form in ("old", "compat", "new"):
        output("/sbin/ldconfig", "-r", "root", "-c", form)
        assert cache_in(scan("root")) == cache_by_ldconfig("root") != []


def test_a_debian_root_agrees_with_dpkg_and_ldconfig():
    root = debian_root()
    query = ("dpkg-query", f"--admindir={root}/var/lib/dpkg")
    installed = sorted(output(*query, "-W", "-f=${Package} ${Version}\n").splitlines())
    for report in (scan(root), scan(debian_tar())):
        assert report["inputs"][0]["kind"] == "rootfs" and report["unread"] == []
        assert sorted(f"{each['name']} {each['version']}" for each in report["packages"] if each["type"] == "deb") \
            == installed
        assert cache_in(report) == cache_by_ldconfig(root)
        owners = {each["name"]: report["packages"][each["package"]]["name"] for each in report["files"]}
        for package in ("libc6", "libstdc++6", "bash", "coreutils"):
            paths = [Path(f"{root}{each}") for each in output(*query, "-L", package).splitlines() if each[0] == "/"]
            assert {name for name, owner in owners.items() if owner == package} == {
                str(each.resolve().relative_to(root.resolve())) for each in paths
                if not each.is_symlink() and each.is_file() and each.read_bytes()[:4] == b"\x7fELF"}


def test_an_image_with_torch_is_read_whole_in_little_memory():
    run = measure.run(*PROGRAM, "scan", real_image(), "--format", "json", "-o", "report.json")
    assert run.code == 0
    assert run.mebibytes < 300

    report = scan("report.json")
    assert report["unread"] == [] and sum(each["size"] for each in report["files"]) > 4 * GIB
    assert {f"{each['name']}=={each['version']}" for each in report["packages"]} >= {TORCH, *NVIDIA_CU12}
    [cuda] = [each for each in report["files"] if each["name"] == f"{SITE_PACKAGES}/torch/lib/libtorch_cuda.so"]
    assert (report["packages"][cuda["package"]]["name"], cuda["step"]) == ("torch", f"RUN pip install {TORCH}")
    assert all(each.get("package") is not None for each in report["files"])
    assert image_volume(report)["system"]["os_id"] == "debian"
