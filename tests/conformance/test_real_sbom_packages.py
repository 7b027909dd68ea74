"""The packages of a Debian image and of rpm roots, beside syft's, and what grype matches from each tool's SBOM."""
import json
import shutil
import sqlite3
import struct
import zipfile
from pathlib import Path
from urllib.parse import parse_qs, unquote

import pytest

from tests.support import cache, grype
from tests.support.build import image, tree, write
from tests.support.real_image import SITE_PACKAGES, debian_tar
from tests.support.reports import Bom
from tests.support.run import cuvet
from tests.support.validators import run, syft_scan

FORMS = {"cyclonedx": "cyclonedx-json", "spdx": "spdx-json"}
WHEELS = ["PyYAML==6.0.2", "pillow==10.4.0", "cryptography==43.0.1"]
OS_RELEASE = {"etc/os-release": 'ID="rhel"\nVERSION_ID="9.4"\n'}
SPEC = """Name: {name}
Epoch: {epoch}
Version: 3.0.7
Release: 27.el9
Summary: A test
License: ASL 2.0
%description
%package libs
Summary: A test
%description libs
%files
%files libs
"""
PYTHON_FLAWS = [("python", None, "pyyaml", "7"), ("python", None, "pillow", "11"),
                ("python", None, "cryptography", "43")]


def site_packages(top):
    return {f"{top}/{name}": wheel.read(name) for wheel in map(zipfile.ZipFile, map(cache.real_wheel, WHEELS))
            for name in wheel.namelist() if ".dist-info/" in name and not name.endswith("/")}


def packages(text):
    """The type, name, version, epoch and source package in each purl."""
    bom, found = Bom(json.loads(text)), set()
    for purl in (each for record in bom.records.values() for each in bom.identifiers(record)):
        path, _, query = purl.partition("?")
        if path.startswith(("pkg:deb/", "pkg:rpm/", "pkg:pypi/")):
            qualifiers = parse_qs(query)
            found.add((path.split("/")[0], unquote(path.split("/")[-1]), qualifiers.get("epoch", ["0"])[0],
                       *qualifiers.get("upstream", [])))
    return found


def compare(kind, path, form, flaws=()):
    """Asserts that both tools agree, and gives the packages and the names that grype matches."""
    ours, theirs = cuvet("scan", path, "--format", form).out, syft_scan(kind, path, FORMS[form])
    assert packages(ours) == packages(theirs)
    if not flaws:
        return packages(ours), None
    grype.make_database(flaws)
    matched = grype.matches(write("ours.json", ours))
    assert matched == grype.matches(write("theirs.json", theirs))
    print(f"{path}, {form}: {len(packages(ours))} packages, {len(matched)} matches")
    return packages(ours), {name for _, name in matched}


@pytest.mark.parametrize("form", FORMS)
def test_a_debian_image(form):
    debian = [("deb", ("debian", "12"), name, fix) for name, fix in [
        ("glibc", "3"), ("openssl", "4"), ("util-linux", "3"), ("zlib", "1:2"), ("bash", "6"), ("sed", "1")]]
    path = image([debian_tar().read_bytes(), site_packages(SITE_PACKAGES)])
    found, matched = compare("oci-archive", path, form, debian + PYTHON_FLAWS)
    assert len(found) > 100 and not {"sed", "cryptography"} & matched
    assert matched >= {"libc6", "libssl3", "bsdutils", "zlib1g", "bash", "pillow"}


def to_berkeley_db(directory):
    """rpm no longer writes this format, so libdb's own tool stores the headers as rpm did."""
    rows = sqlite3.connect(directory / "rpmdb.sqlite").execute("SELECT hnum, blob FROM Packages").fetchall()
    shutil.rmtree(directory)
    directory.mkdir()
    pairs = "".join(f" {struct.pack('<I', key).hex()}\n {value.hex()}\n"
                    for key, value in [(0, struct.pack("<I", len(rows))), *rows])
    run("db_load", directory / "Packages",
        input=f"VERSION=3\nformat=bytevalue\ntype=hash\nHEADER=END\n{pairs}DATA=END\n")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("database", ["sqlite", "berkeley"])
def test_a_root_that_rpm_installed(database, form):
    root = tree("root", {**OS_RELEASE, **site_packages("usr/lib/python3.11/site-packages")}).resolve()
    for name, epoch in ("openssl", 1), ("sound", 2), ("plain", 0):
        spec = SPEC.format(name=name, epoch=epoch).replace("Epoch: 0\n", "")
        run("rpmbuild", "-bb", "--define", f"_topdir {Path.cwd()}/top", write("a.spec", spec))
    run("rpm", "--root", root, "--dbpath", "/var/lib/rpm", "-i", "--justdb", "--nodeps", *Path("top").rglob("*.rpm"))
    if database == "berkeley":
        to_berkeley_db(root / "var/lib/rpm")
    flaws = [("rpm", ("redhat", "9"), name, "1:3.0.7-28.el9") for name in ("openssl", "sound", "plain")]
    found, matched = compare("dir", root, form, flaws + PYTHON_FLAWS)
    assert len(found) == 9 and matched >= {"openssl", "openssl-libs", "plain-libs", "pillow"} and "sound" not in matched


@pytest.mark.parametrize("name", ["cbl-mariner-2.0/rpmdb.sqlite", "libuuid/Packages", "sle15-bci/Packages.db"])
def test_the_database_of_a_real_system(name):
    data = (cache.repository("knqyf263/go-rpmdb") / "pkg/testdata" / name).read_bytes()
    found, _ = compare("dir", tree("root", {**OS_RELEASE, f"var/lib/rpm/{Path(name).name}": data}), "cyclonedx")
    print(f"{name}: {len(found)} packages")
    assert found
