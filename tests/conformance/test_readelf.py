"""What cuvet says of the host code in real wheels, against readelf."""
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.support import cache, host_files
from tests.support.real_image import debian_root
from tests.support.run import scan

WHEELS = [(each, "x86_64") for each in [cache.TORCH, cache.CUPY, cache.BITSANDBYTES, *cache.NVIDIA_CU12]
          if not each.startswith("nvidia") or re.match("nvidia-(cudnn|nccl|cufft)", each)]
WHEELS += [(each, "aarch64") for each in cache.JAX_FOR_AARCH64]


def readelf(path, *options):
    return subprocess.run(["readelf", "-W", *options, path], check=True, capture_output=True, text=True,
                          env={"LC_ALL": "C", "PATH": "/usr/bin:/bin"}).stdout


def misaligned_build_id(path):
    """readelf cannot parse the note once patchelf has given it an alignment of 8, as in cuFFT, but can dump it."""
    dump = re.findall(r"^  0x\w+ (.{35})", readelf(path, "--hex-dump=.note.gnu.build-id"), re.M)
    return "".join(dump[1:]).replace(" ", "") or None


def expected(path):
    text = readelf(path, "--dynamic", "--version-info", "--dyn-syms", "--notes", "--segments")

    def one(pattern):
        return (re.findall(pattern, text) or [None])[-1]

    versions, library_of, library = set(), {}, None
    for file, name, index in re.findall(r"File: (\S+)  Cnt|Name: (\S+)  Flags: .*  Version: (\d+)", text):
        library = file or library
        if name:
            versions.add((library, name))
            library_of[index] = library
    symbols = re.findall(r"^ *\d+: \w+ +\w+ \w+ +(?:GLOBAL|WEAK|UNIQUE) +\w+ +(?:\[.*\] +)?(\w+) ([^@\s]+)"
                         r"(?:@(\S+) \((\d+)\))?$", text, re.M)
    copied = set(re.findall(r"_COPY +\w+ ([^@\s]+) ", readelf(path, "--relocs"))) if "INTERP" in text else set()
    return {
        "soname": one(r"\(SONAME\).*\[(.*)\]"), "rpath": one(r"\(RPATH\).*\[(.*)\]"),
        "runpath": one(r"\(RUNPATH\).*\[(.*)\]"), "interpreter": one(r"program interpreter: (.*)\]"),
        "build_id": one(r"Build ID: (\w+)") or misaligned_build_id(path),
        "needed": list(dict.fromkeys(re.findall(r"\(NEEDED\).*\[(.*)\]", text))),
        "versions": versions,
        "definitions": re.findall(r"Flags: (?!BASE).*  Index: \d+  Cnt: \d+  Name: (\S+)", text),
        "versioned": {(library_of[index], name, version) for _, name, version, index in symbols if index},
        "unversioned": {name for section, name, _, index in symbols
                        if not index and (section == "UND" or name in copied)},
    }


def reported(file):
    needs = file["needs"]
    return {
        **{key: file[key] for key in ("soname", "rpath", "runpath", "interpreter", "build_id")},
        "needed": [need["soname"] for need in needs if not need.get("versions_only")],
        "versions": {(need["soname"], version) for need in needs for version in need["versions"]},
        "definitions": file.get("version_definitions", []),
        "versioned": {(need["soname"], *pair) for need in needs
                      for pair in zip(need["symbols"],
                                      need.get("symbol_versions") or need["versions"] * len(need["symbols"]))},
        "unversioned": set(file["imports"]),
    }


@pytest.mark.parametrize("requirement, machine", WHEELS)
def test_every_elf_file_of_a_wheel_agrees_with_readelf(requirement, machine):
    wheel = cache.real_wheel(requirement, machine)
    files = {file["name"]: file for file in scan(wheel)["files"] if file["format"] == "elf"}
    compared, imports = set(), 0
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                head = member.read(20)
                if not head.startswith(b"\x7fELF") or head[18] == 190:
                    continue
                with open("member", "wb") as out:
                    out.write(head)
                    shutil.copyfileobj(member, out)
            facts = expected("member")
            assert reported(files[name]) == facts, name
            compared.add(name)
            imports += len(facts["versioned"])
    Path("member").unlink()
    assert imports and compared == {name for name, file in files.items() if "!/" not in file["path"].split("!/", 1)[1]}
    print(f"{len(compared)} files, {imports} versioned imports")


def test_a_debian_root_agrees_with_readelf_also_without_section_headers():
    root = debian_root()
    files = [file for file in scan(root)["files"] if file["type"] in ("library", "program")]
    assert len(files) > 300
    Path("stripped").mkdir()
    for number, file in enumerate(files):
        assert reported(file) == expected(root / file["name"]), file["name"]
        data = (root / file["name"]).read_bytes()
        Path("stripped", str(number)).write_bytes(host_files.without_section_headers(data))
    stripped = scan("stripped")["files"]
    shutil.rmtree("stripped")
    assert {int(file["name"]): reported(file) for file in stripped} == dict(enumerate(map(reported, files)))
    print(f"{len(files)} files")
