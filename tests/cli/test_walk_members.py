"""Small members are unpacked in runs and large ones are streamed. A member gives the same result either way."""
import os
import random
import struct
import zipfile
import zlib

import pytest

from tests.support.archives import Raw, deflated, flipped, raw_zip
from tests.support.build import extension, fatbin, tar, write, zip_bytes
from tests.support.run import cuvet, scan

GOOD = fatbin("80")
LARGEST_SMALL = 256 * 1024
SIZES = [5000, LARGEST_SMALL - 1, LARGEST_SMALL, LARGEST_SMALL + 1]
PACKERS = {"deflate": zip_bytes, "stored": lambda files: zip_bytes(files, zipfile.ZIP_STORED),
           "bzip2": lambda files: zip_bytes(files, zipfile.ZIP_BZIP2), "tar": tar}


def noise(size):
    return random.Random(size).randbytes(size // 2 + 1).hex().encode()[:size]


def names(report):
    return [each["name"] for each in report["files"]]


def reasons(data):
    """Why the member b is unread, in a zip whose members a and c are read."""
    report = scan(write("in", data), code=3)
    assert names(report) == ["a", "c"]
    assert {each["path"] for each in report["unread"]} == {"in!/b"}
    return " ".join(each["reason"] for each in report["unread"])


def between_good_ones(member):
    return raw_zip({"a": deflated(GOOD), "b": member, "c": deflated(GOOD)})


@pytest.mark.parametrize("packer", PACKERS)
def test_code_is_found_at_the_very_end_of_a_member_of_any_size(packer):
    files = {str(size): noise(size - len(GOOD)) + GOOD for size in SIZES}
    report = scan(write("in", PACKERS[packer](files)))
    assert {each["name"]: [unit["offset"] for unit in each["units"]] for each in report["files"]} == {
        str(size): [size - len(GOOD)] for size in SIZES}


@pytest.mark.parametrize("packer", PACKERS)
def test_no_member_is_lost_between_runs(packer):
    choose = random.Random(1).choice
    files = {f"d{number % 7}/{number}": noise(choose([0, 1, 700, 40_000])) + GOOD for number in range(400)}
    path = write("in", PACKERS[packer](files))
    report = scan(path, "--jobs", 1)
    assert {each["name"]: each["size"] for each in report["files"]} == {name: len(data) for name, data in files.items()}
    assert scan(path, "--jobs", 5) == report


@pytest.mark.parametrize("packer", PACKERS)
def test_a_small_library_is_hashed_and_read_as_on_disk(packer):
    def facts(path):
        file, = scan(path)["files"]
        checksums = cuvet("scan", path, "--format", "spdx").json["files"][0]["checksums"]
        return {key: value for key, value in file.items() if key not in ("path", "volume")}, checksums

    library = extension(units=["90"])
    assert facts(write("in", PACKERS[packer]({"x.so": library}))) == facts(write("x.so", library))


@pytest.mark.parametrize("size", [5000, 2 * LARGEST_SMALL])
@pytest.mark.parametrize("change, reason", [
    (lambda raw: raw._replace(crc=1), "expected CRC-32 00000001"),
    (lambda raw: raw._replace(size=raw.size - 1), "found more data"),
    (lambda raw: raw._replace(size=raw.size + 1), "bytes that the archive declares"),
    (lambda raw: raw._replace(data=raw.data[:-1]), "expected more deflate data"),
    (lambda raw: raw._replace(data=noise(raw.size)[:-1], method=0), "bytes that the archive declares"),
    (lambda raw: raw._replace(data=noise(raw.size) + b"x", method=0), "found more data"),
], ids=["crc", "longer", "shorter", "cut", "stored-shorter", "stored-longer"])
def test_a_member_that_is_off_by_one(size, change, reason):
    assert reason in reasons(between_good_ones(change(deflated(noise(size)))))


@pytest.mark.parametrize("size", [5000, 2 * LARGEST_SMALL])
def test_a_member_without_its_local_header(size):
    data = between_good_ones(deflated(noise(size)))
    offset = data.index(b"PK\3\4", 1)
    assert reasons(flipped(data, offset)) == f"offset {offset:#x} of the zip: expected the member's local header"


@pytest.mark.parametrize("extra_size", [4, 1100, 65535])
def test_a_local_header_with_long_extra_fields(extra_size):
    with zipfile.ZipFile("in", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in "abc":
            info = zipfile.ZipInfo(name)
            info.extra = struct.pack("<2H", 0xd935, extra_size - 4) + bytes(extra_size - 4)
            archive.writestr(info, GOOD, zipfile.ZIP_DEFLATED)
            info.extra = b""
    assert names(scan("in")) == ["a", "b", "c"]


def test_a_directory_in_another_order_than_the_members():
    with zipfile.ZipFile("in", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(100):
            archive.writestr(str(number), noise(number) + GOOD)
        random.Random(2).shuffle(archive.filelist)
    assert {each["name"]: each["units"][0]["offset"] for each in scan("in")["files"]} == {
        str(number): number for number in range(100)}


def test_a_small_zip_in_a_tar_needs_no_temporary_file():
    path = write("in", tar({"inner.zip": zip_bytes({"a": GOOD})}))
    assert names(scan(path, env={**os.environ, "TMPDIR": "/nonexistent"})) == ["a"]


def test_a_header_whose_extra_fields_reach_to_the_data_of_the_next():
    data = bytearray(raw_zip({"b": deflated(GOOD), "a": deflated(GOOD), "c": deflated(GOOD)}))
    struct.pack_into("<H", data, 28, 20 + data.index(b"PK\3\4", 1))
    assert "overlaps" in reasons(bytes(data))


@pytest.mark.parametrize("before_header", [3, 100])
def test_a_wrong_offset_in_the_directory_costs_no_other_member(before_header):
    padded = deflated(noise(5000))
    data = raw_zip({"b": padded, "a": deflated(GOOD), "c": deflated(GOOD)})
    sizes = struct.pack("<2Q", padded.size, len(padded.data))
    for header in data.index(b"PK\3\4", 1), data.rindex(b"PK\3\4"):
        assert reasons(data.replace(sizes + bytes(8), sizes + struct.pack("<Q", header - before_header)))


def test_the_window_of_a_small_member_is_limited_too():
    plain = b"a" * 4000
    frame = b"\x28\xb5\x2f\xfd\x80\xa0" + struct.pack("<I", 4000) + (4000 << 3 | 3).to_bytes(3, "little") + b"a"
    assert "--max-window" in reasons(between_good_ones(Raw(frame, 4000, zlib.crc32(plain), 93)))
