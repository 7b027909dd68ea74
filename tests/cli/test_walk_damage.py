"""Damage that libraries hide is reported with its place, and what lies before and beside it is still read."""
import gzip
import random
import re
import zipfile

import pytest

from tests.support.archives import COMPRESSORS, ar, cpio, deflated, flipped, raw_zip, rpm, tar_header
from tests.support.build import fatbin, tar, write, zip_bytes
from tests.support.run import ROOT, cuvet, scan

GOOD = fatbin("80")
NOISE = random.Random(0).randbytes(300_000)


def expect(data, place, reason, whole=("a",)):
    """Scans data as a file and as a pipe: the place is unread for that reason, and the whole files are reported."""
    for name, options in ("in", {}), ("-", {"input": data}):
        write("in", data)
        report = scan(name, code=3, **options)
        reasons = [each["reason"] for each in report["unread"] if each["path"] == name + place and each["matters"]]
        assert any(re.search(rf"offset 0x[0-9a-f]+\b.*{reason}", each) for each in reasons), report["unread"]
        assert {f"{name}!/{each}" for each in whole} <= {each["path"] for each in report["files"]}


@pytest.mark.parametrize("name, offset", [("gzip", -6), ("gzip", -2), ("zstd", -2), ("xz", -30), ("bzip2", -3)])
def test_checksum_after_the_end_of_the_tar(name, offset):
    expect(flipped(COMPRESSORS[name](tar({"a": GOOD, "b": NOISE})), offset), "", "(CRC-32|checksum)")


@pytest.mark.parametrize("name", COMPRESSORS)
def test_compressed_stream_that_is_cut_or_followed_by_junk(name):
    data = COMPRESSORS[name](tar({"a": GOOD, "b": NOISE}))
    expect(data[:-1], "", f"expected more {name} data")
    expect(data + b"something else, and more of it", "", f"expected (a|valid) {name}")


def test_tar_cut_between_members():
    data = tar_header("a", len(GOOD)) + GOOD + bytes(-len(GOOD) % 512)
    expect(data, "", "two empty blocks")
    expect(gzip.compress(data), "", "two empty blocks")
    assert scan(write("in", data + bytes(1024)))["unread"] == []


def test_tar_without_the_last_padding_has_whole_members():
    data = tar_header("a", len(GOOD)) + GOOD
    for each in data, data + bytes(1), gzip.compress(data):
        expect(each, "", "two empty blocks")
        assert len(scan("in", code=3)["unread"]) == 1


def test_tar_cut_in_a_member_blames_both():
    data = tar({"a": GOOD, "b": NOISE})[:100_000]
    expect(data, "", "expected a whole tar member")
    expect(data, "!/b", "ends")


def test_cut_tar_is_not_taken_for_a_bomb():
    expect(tar({"inner": tar_header("huge", 1 << 40) + NOISE}), "!/inner", "expected a whole tar member", whole=())


def test_tar_member_cannot_claim_the_bytes_of_its_neighbours():
    data = tar_header("b", 0, **{"GNU.sparse.realsize": "9000"}) + tar({"a": GOOD})
    for report in scan(write("in", data), code=None), scan("-", input=data, code=None):
        assert [each["name"] for each in report["files"]] == ["a"]


def test_tar_goes_on_after_a_bad_header():
    data = tar({"a": GOOD, "bad": NOISE, "c": GOOD})
    expect(flipped(data, data.index(b"bad\0")), "", "expected a valid tar header", whole=("a", "c"))
    assert len(scan("in", code=3)["unread"]) == 1


def test_tar_with_junk_after_its_end():
    expect(tar({"a": GOOD}) + NOISE[:2048], "", "expected a valid tar header")


@pytest.mark.parametrize("change, reason", [
    ({"crc": 1}, "expected CRC-32 00000001"),
    ({"size": 10}, "found more data"),
    ({"size": 400_000}, "expected the 400000 bytes"),
    ({"data": deflated(NOISE).data[:-9]}, "expected more deflate data"),
    ({"data": b"\x07" * 99}, "expected valid deflate data"),
    ({"data": b""}, "expected the 300000 bytes"),
    ({"data": NOISE[::-1], "method": 0}, "expected CRC-32"),
    ({"method": 9}, "found zip method 9"),
    ({"flags": 1}, "encrypted"),
])
def test_zip_member_that_contradicts_its_header(change, reason):
    data = raw_zip({"a": deflated(GOOD), "b": deflated(NOISE)._replace(**change), "c": deflated(GOOD)})
    expect(data, "!/b", reason, whole=("a", "c"))


def test_stored_archive_in_a_zip_has_its_crc_checked():
    data = zip_bytes({"inner": tar({"a": GOOD, "b": NOISE})}, zipfile.ZIP_STORED)
    expect(flipped(data, 100_000), "!/inner", "expected CRC-32", whole=("inner!/a",))


def test_zip_without_its_directory_is_read_as_far_as_it_goes():
    data = zip_bytes({"a": GOOD, "b": NOISE})
    expect(data[:-1], "", "central directory")
    expect(data[:100_000], "", "central directory")
    expect(data[:100_000], "!/b", "expected more deflate data")
    expect(raw_zip({"a": deflated(GOOD)})[:-100], "", "central directory")
    expect(zip_bytes({"caf\u00e9": GOOD})[:-1], "", "central directory", whole=["caf\u00e9"])


def test_ar_cut_in_a_header():
    data = ar({"a": GOOD, "b": b"xy"})
    expect(data[:-30], "", "ar header")


def test_rpm_with_a_cut_header_or_payload():
    payload = cpio([("a", GOOD, 1, 1), ("b", NOISE, 2, 1)])
    expect(rpm(b"")[:-5], "", "the rpm header needs", whole=())
    expect(rpm(gzip.compress(payload[:-130])), "", "a member needs 300000 bytes")
    expect(rpm(gzip.compress(payload[:-124])), "", "a cpio header needs")
    expect(rpm(flipped(gzip.compress(payload), -6)), "", "CRC-32")
    expect(rpm(NOISE), "", "cpio header", whole=())


@pytest.mark.parametrize("magic, name", [
    (b"!<thin>\n", "thin archive"), (b"7z\xbc\xaf\x27\x1c", "7z"), (b"hsqs", "SquashFS"), (b"LRZI\0", "lrzip"),
    (b"#!/bin/sh\n# This script was generated using Makeself 2.1.4\n", "Makeself"), (b"PK\7\10PK\3\4", "split"),
])
def test_container_that_cannot_be_opened_is_no_pass(magic, name):
    expect(magic + NOISE[:2000], "", f"cannot look inside .*{name}", whole=())
    write("in.tar", tar({"closed": magic + NOISE[:2000]}))
    assert name in cuvet("scan", "in.tar", code=None).out


def test_bad_deflate_data_at_the_very_end_is_placed_inside_the_file():
    path = ROOT / "tests/fuzz/corpus/walk/isal-input-count-after-error"
    offset = re.search(r"payload at 0x\w+: offset (0x\w+)", cuvet("scan", path, code=3).err)
    assert 0 < int(offset[1], 16) <= path.stat().st_size
