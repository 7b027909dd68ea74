"""Every container is recognised by content, in any nesting, and yields what a plain directory would."""
import gzip
import io
import itertools
import lzma
import random
import struct
import subprocess
import tarfile
import zipfile
import zlib

import pytest

from tests.support import archives
from tests.support.archives import COMPRESSORS, Raw, ar, cpio, raw_zip, rpm
from tests.support.build import Hardlink, Symlink, fatbin, library, tar, tree, write, zip_bytes
from tests.support.run import FIXTURES, cuvet, scan

WRAPPERS = {
    "zip": zip_bytes,
    "stored-zip": lambda files: zip_bytes(files, zipfile.ZIP_STORED),
    "tar": tar,
    "tar.gz": lambda files: gzip.compress(tar(files)),
    "ar": ar,
    "rpm": lambda files: rpm(lzma.compress(cpio([(name, data, 1, 1) for name, data in files.items()]), preset=0)),
}


def code(report):
    """The architectures of each file, by path."""
    assert report["unread"] == []
    return {each["path"]: [entry["arch"] for entry in each["device_code"]] for each in report["files"]}


def both_ways(data, *words):
    """What data holds, which must be the same in a file and through a pipe."""
    found = code(scan(write("in", data), *words))
    assert {"in" + path[1:]: value for path, value in code(scan("-", *words, input=data)).items()} == found
    return found


@pytest.mark.parametrize("outer, inner", itertools.product(WRAPPERS, repeat=2))
def test_containers_nest_in_any_order(outer, inner):
    data = WRAPPERS[outer]({"inner": WRAPPERS[inner]({"k": library(units=["80"])})})
    assert both_ways(data) == {"in!/inner!/k": ["sm_80"]}


@pytest.mark.parametrize("name", COMPRESSORS)
def test_compression_is_undone_around_anything(name):
    compress, archive = COMPRESSORS[name], tar({"k": fatbin("90")})
    assert both_ways(compress(archive)) == {"in!/k": ["sm_90"]}
    assert both_ways(compress(archive[:700]) + compress(archive[700:]) + bytes(512)) == {"in!/k": ["sm_90"]}
    assert both_ways(gzip.compress(compress(zip_bytes({"k": fatbin("90")})))) == {"in!/k": ["sm_90"]}
    assert both_ways(compress((FIXTURES / "driver/images/cuda13.0-s90.cubin").read_bytes())) == {"in": ["sm_90"]}


def test_gzip_header_may_span_reads():
    plain = tar({"k": fatbin("90")})
    header = b"\x1f\x8b\x08\x1c" + bytes(6) + struct.pack("<H", 65535) + bytes(65535) + b"n" * 70000 + b"\0comment\0"
    assert both_ways(header + gzip.compress(plain)[10:]) == {"in!/k": ["sm_90"]}


def test_zstd_may_start_with_a_skippable_frame():
    data = struct.pack("<2I", 0x184D2A50, 4) + b"size" + archives.zstd(tar({"k": fatbin("90")}))
    assert both_ways(data) == {"in!/k": ["sm_90"]}


@pytest.mark.parametrize("method, name", [(12, "bzip2"), (93, "zstd"), (95, "xz")])
def test_zip_members_of_other_methods(method, name):
    data = fatbin("80")
    member = Raw(COMPRESSORS[name](data), len(data), zlib.crc32(data), method)
    assert both_ways(raw_zip({"k": member})) == {"in!/k": ["sm_80"]}


def test_zip_after_a_script_line_or_a_module_magic():
    in_place = io.BytesIO()
    in_place.write(b"#!/usr/bin/env python3\n")
    with zipfile.ZipFile(in_place, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("k", fatbin("80"))
    appended = zip_bytes({"k": fatbin("80")})
    for data in in_place.getvalue(), b"#!/bin/sh\n" + appended, b"JM\1\0" + appended:
        assert both_ways(data) == {"in!/k": ["sm_80"]}


def test_zip_written_to_a_pipe_has_data_descriptors():
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    with zipfile.ZipFile(pipe := Pipe(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("k", fatbin("80"))
    assert pipe.getvalue()[6] & 8 and both_ways(pipe.getvalue()) == {"in!/k": ["sm_80"]}
    assert [each["name"] for each in scan(write("cut", pipe.getvalue()[:-1]), code=3)["files"]] == ["k"]


def test_zip_names_keep_their_bytes():
    data = zip_bytes({"a\x1b\n": fatbin("80"), "caf\u00e9": fatbin("80"), "latin?": fatbin("80")})
    found = both_ways(data.replace(b"latin?", b"latin\xe9"))
    assert sorted(found) == [r"in!/a\x1b\x0a", "in!/caf\u00e9", r"in!/latin\xe9"]


@pytest.mark.parametrize("others", [0, 3000])
def test_a_zip_name_that_is_flagged_as_utf8_may_hold_a_control_character(others):
    files = {"caf\u00e9\x01": fatbin("80"), **{f"{number}.txt": "" for number in range(others)}}
    assert list(both_ways(zip_bytes(files))) == ["in!/caf\u00e9\\x01"]


def test_links_in_a_zip_and_a_tar_stay_inside_it():
    outside = write("outside.so", library(units=["80"])).resolve()
    link = zipfile.ZipInfo("lib.so")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile("in.zip", "w") as archive:
        archive.writestr(link, str(outside))
    write("in.tar", tar({"lib.so": Symlink(str(outside)), "up.so": Symlink("../outside.so")}))
    for report in scan("in.zip"), scan("in.tar"):
        assert report["files"] == []
        assert str(outside) in [node.get("link") for node in report["volumes"][0]["nodes"]]
    assert scan(write("hard.tar", tar({"lib.so": Hardlink(str(outside))})), code=None)["files"] == []


@pytest.mark.parametrize("form", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT, tarfile.USTAR_FORMAT])
def test_tar_names_keep_their_bytes(form):
    names = ["caf\u00e9.so", "cafe\u0301.so", "bad\udcff.so", "d" * 90 + "/" + "n" * 90, "PK\3\4"]
    with tarfile.open("in", "w", format=form, encoding="utf-8") as archive:
        for name in reversed(names):
            member = tarfile.TarInfo(name)
            member.size = len(fatbin("80"))
            archive.addfile(member, io.BytesIO(fatbin("80")))
    shown = [name.replace("\udcff", "\\xff").replace("\3\4", "\\x03\\x04") for name in names]
    assert sorted(code(scan("in"))) == sorted(f"in!/{name}" for name in shown)


@pytest.mark.parametrize("flags", [["--format=v7"], ["--sparse", "--format=gnu"], ["--sparse", "--format=pax"]])
def test_old_and_sparse_tars_from_gnu_tar(flags):
    with open("k", "wb") as out:
        out.seek(3 * archives.MIB)
        out.write(fatbin("80"))
        out.truncate(5 * archives.MIB)
    with open("hole", "wb") as out:
        out.truncate(archives.MIB)
    data = subprocess.run(["tar", "-c", *flags, "hole", "k"], stdout=subprocess.PIPE, check=True).stdout
    assert both_ways(data) == {"in!/k": ["sm_80"]}
    [file] = scan("in")["files"]
    assert (file["size"], file["units"][0]["offset"]) == (5 * archives.MIB, 3 * archives.MIB)


def test_tars_that_follow_one_another():
    assert both_ways(tar({"a": fatbin("80")}) + tar({"b": fatbin("90")})) == {"in!/a": ["sm_80"], "in!/b": ["sm_90"]}


def test_names_cannot_climb_out():
    files = {"../../a": fatbin("80"), "/b": fatbin("80"), "./c//d": fatbin("80")}
    for data in tar(files), zip_bytes(files):
        assert list(both_ways(data)) == ["in!/a", "in!/b", "in!/c/d"]


@pytest.mark.parametrize("bsd", [False, True])
def test_ar_with_long_names_and_odd_sizes(bsd):
    files = {"odd": b"x", "a_name_longer_than_sixteen.o": fatbin("80"), "last": b"xyz"}
    assert both_ways(ar(files, bsd)) == {"in!/a_name_longer_than_sixteen.o": ["sm_80"]}


def test_microsoft_library_ends_long_names_with_nul():
    data = ar({"a_name_longer_than_sixteen.obj": fatbin("80")}).replace(b".obj/\n", b".obj\0\0")
    second_symbol_table = data[8:72]
    assert both_ways(data[:72] + second_symbol_table + data[72:]) == {"in!/a_name_longer_than_sixteen.obj": ["sm_80"]}


def test_rpm_stores_linked_files_once():
    payload = cpio([("./a.so", b"", 7, 2), ("./b.so", library(units=["80"]), 7, 2)])
    report = scan(write("in", rpm(gzip.compress(payload))))
    assert list(code(report).values()) == [["sm_80"]]
    assert {node["name"] for node in report["volumes"][0]["nodes"] if "file" in node} == {"a.so", "b.so"}


@pytest.mark.parametrize("data", [b"", b"numpy\n", bytes(4096), b"BZh is not bzip2", gzip.compress(b"text")])
def test_input_of_no_known_kind(data):
    assert "of no known kind" in cuvet("scan", write("in.whl", data), code=2).err
    assert "of no known kind" in cuvet("scan", "-", input=data, code=2).err
    assert code(scan(write("in.zip", zip_bytes({"data": data})))) == {}


def test_exclude_matches_the_chain_but_not_where_the_input_lies():
    inner = zip_bytes({"a.so": fatbin("80"), "tests/b.so": fatbin("80")[:-9]})
    write("tests/in.tar", tar({"inner.zip": inner, "c.so": fatbin("90")}))
    assert list(code(scan("tests/in.tar", "--exclude", "tests"))) == ["tests/in.tar!/c.so",
                                                                      "tests/in.tar!/inner.zip!/a.so"]
    assert list(code(scan("tests/in.tar", "--exclude", "in.tar!/inner.zip"))) == ["tests/in.tar!/c.so"]


@pytest.mark.parametrize("damaged", [False, True])
def test_equal_bytes_for_any_number_of_jobs(damaged):
    noise = random.Random(1).randbytes(5000).hex().encode()
    big = b"".join(noise * 60 + fatbin("80 90") for _ in range(12))
    files = {f"lib{number}.so": library(units=["80"]) + bytes(number) for number in range(30)}
    packed = {"a.tgz": gzip.compress(tar({**files, "big": big}), 1), "b.zip": zip_bytes({**files, "big": big}),
              "c.zst": archives.zstd(tar({"inner.zip": zip_bytes({**files, "big": big}, zipfile.ZIP_STORED)}))}
    if damaged:
        packed = {name: archives.flipped(data, len(data) * 2 // 3) for name, data in packed.items()}
    tree("in", {**packed, "all.tar": tar(packed)})
    for form in "json", "spdx":
        outputs = {cuvet("scan", "in", "in/a.tgz", "--format", form, "--jobs", jobs, code=3 if damaged else 0,
                         env={"SOURCE_DATE_EPOCH": "0"}).out for jobs in (1, 2, 7)}
        assert len(outputs) == 1 and "sm_90" in outputs.pop()
