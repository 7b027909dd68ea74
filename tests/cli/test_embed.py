"""cuvet embed: a copy of a wheel with its SBOM inside, and nothing else changed."""
import base64
import csv
import hashlib
import io
import json
import os
import resource
import struct
import zipfile
from pathlib import Path

import pytest

from tests.support.build import extension, tar, wheel, wheel_files, write, zip_bytes
from tests.support.reports import EPOCH, Bom, full_wheel
from tests.support.run import cuvet

NAME = "demo-1.0-py3-none-any.whl"
RECORD = "demo-1.0.dist-info/RECORD"
SBOM = "demo-1.0.dist-info/sboms/cuvet.cdx.json"


def embed(path, *words, directory="out", env=EPOCH):
    copy = Path(directory, path.name)
    assert cuvet("embed", path, "-o", directory, *words, env=env).out == f"{copy}\n"
    return copy


def assert_record_is_right(path, record=RECORD):
    with zipfile.ZipFile(path) as archive:
        rows = sorted(csv.reader(io.StringIO(archive.read(record).decode(), newline="")))
        expected = [[record, "", ""]]
        for name in set(archive.namelist()) - {record}:
            data = archive.read(name)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            expected.append([name, f"sha256={digest}", str(len(data))])
        assert rows == sorted(expected) and len(rows) == len(archive.namelist())
        assert archive.namelist()[-1] == record


def stored_members(path):
    """Each member's bytes as they are stored, with its method, date and mode."""
    data, members = Path(path).read_bytes(), {}
    for info in zipfile.ZipFile(path).infolist():
        start = info.header_offset + 30 + sum(struct.unpack_from("<HH", data, info.header_offset + 26))
        members[info.filename] = (data[start:start + info.compress_size], info.compress_type, info.date_time,
                                  info.external_attr)
    return members


@pytest.mark.parametrize("words, member", [([], SBOM), (["--format", "spdx"], SBOM.replace("cdx", "spdx"))])
def test_the_copy_has_the_sbom_and_a_right_record(words, member):
    path = full_wheel()
    before = path.read_bytes(), path.stat().st_mtime_ns
    copy = embed(path, *words, directory="new/out")
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before and os.listdir("new/out") == [path.name]
    assert_record_is_right(copy)
    bom = Bom(json.loads(zipfile.ZipFile(copy).read(member)))
    assert bom.identifiers(bom["demo"]) == ["pkg:pypi/demo@1.0"] and bom.hashes(bom["demo"]) == {}
    extension_bytes = zipfile.ZipFile(copy).read("demo/_C.so")
    assert bom.hashes(bom["demo/_C.so"])["SHA256"] == hashlib.sha256(extension_bytes).hexdigest()


class Unseekable(io.BytesIO):
    """Makes zipfile put sizes after the data, as streaming writers do."""

    def seek(self, *_):
        raise OSError


@pytest.mark.parametrize("sink", [io.BytesIO, Unseekable])
def test_other_members_keep_their_stored_bytes_dates_and_modes(sink):
    files = wheel_files({"demo/_C.so": extension(units=["80"]), "demo/\u00e9.py": "pass\n" * 999, "demo/empty": "",
                         "demo/stored.txt": "text " * 999})
    out = sink()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in files.items():
            # An hour that summer time skips in the zone below.
            info = zipfile.ZipInfo(name, (2024, 3, 10, 2, 30, 0))
            info.external_attr = 0o100750 << 16
            archive.writestr(info, data, zipfile.ZIP_STORED if "stored" in name else zipfile.ZIP_DEFLATED, 1)
    path = write(NAME, out.getvalue())
    copy = embed(path, env={"TZ": "EST5EDT,M3.2.0,M11.1.0"})
    old, new = stored_members(path), stored_members(copy)
    assert new.pop(SBOM)[2] == new.pop(RECORD)[2] == old.pop(RECORD)[2]
    assert list(new.items()) == list(old.items())
    assert_record_is_right(copy)


def test_embedding_again_changes_nothing_even_later():
    once = embed(full_wheel())
    assert embed(full_wheel(), directory="same").read_bytes() == once.read_bytes()
    assert embed(once, directory="again", env={"SOURCE_DATE_EPOCH": "1800000000"}).read_bytes() == once.read_bytes()


def test_a_stale_sbom_of_ours_is_replaced_and_others_are_kept():
    other = "demo-1.0.dist-info/sboms/auditwheel.cdx.json"
    copy = embed(wheel({"demo/_C.so": extension(units=["80"]), SBOM: "{}", other: "[]"}))
    assert_record_is_right(copy)
    assert b"sm_80" in zipfile.ZipFile(copy).read(SBOM) and zipfile.ZipFile(copy).read(other) == b"[]"


@pytest.mark.parametrize("change", [lambda text: text.replace(b"\n", b"\r\n"), bytes.rstrip, lambda text: text + b"\n"],
                         ids=["CRLF", "no final newline", "blank line"])
def test_any_ending_of_record_is_extended_rightly(change):
    files = wheel_files({"demo/a.py": ""})
    assert_record_is_right(embed(write(NAME, zip_bytes({**files, RECORD: change(files[RECORD])}))))


def test_the_record_of_a_vendored_package_is_not_the_wheels():
    assert_record_is_right(embed(wheel({"demo/_vendor/six-1.dist-info/RECORD": "six.py,,\n"})))


def test_several_wheels_at_once():
    paths = [full_wheel(), wheel({}, name="other")]
    cuvet("embed", *paths, "-o", "out")
    assert_record_is_right(Path("out", paths[0].name))
    assert_record_is_right(Path("out", paths[1].name), "other-1.0.dist-info/RECORD")


PLAIN = wheel_files({"demo/a.py": ""})
REFUSED = {
    "a tar": (lambda: tar({"a.so": extension()}), 2, "not a wheel"),
    "no RECORD": (lambda: zip_bytes({name: data for name, data in PLAIN.items() if name != RECORD}), 2, "RECORD"),
    "signed": (lambda: zip_bytes({**PLAIN, RECORD + ".jws": "{}"}), 2, "is signed"),
    "a damaged library": (lambda: zip_bytes(wheel_files({"demo/_C.so": extension(units=["80"])[:5000]})), 3,
                          "no copy was written"),
    "cut": (lambda: zip_bytes(PLAIN)[:-30], 3, "no copy was written"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_wheel_that_cannot_be_embedded_in_leaves_the_old_copy(name):
    make, code, said = REFUSED[name]
    old = write(f"out/{NAME}", "old")
    assert said in cuvet("embed", write(NAME, make()), "-o", "out", code=code).err
    assert os.listdir("out") == [NAME] and old.read_text() == "old"


def test_the_original_is_never_replaced():
    path = full_wheel()
    before = path.read_bytes()
    os.symlink(".", "here")
    for directory in (".", "here"):
        assert "would replace it" in cuvet("embed", path, "-o", directory, code=2).err
    assert path.read_bytes() == before


@pytest.mark.parametrize("words, said", [
    ([NAME], "needs -o DIR"), ([NAME, "-o", "out", "--format", "json"], "no format 'json'"),
    (["-", "-o", "out"], "regular file"), (["absent.whl", "-o", "out"], "cannot open"),
    ([NAME, f"./{NAME}", "-o", "out"], "two wheels would go to"), ([NAME, "-o", f"{NAME}/out"], "cannot create"),
])
def test_wrong_usage(words, said):
    write(NAME, zip_bytes(PLAIN))
    assert said in cuvet("embed", *words, code=2).err and os.listdir() == [NAME]


def test_a_write_that_fails_leaves_no_file():
    path = wheel({"demo/noise": os.urandom(300000)})
    result = cuvet("embed", path, "-o", "out", code=2,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000)))
    assert "cannot write" in result.err and os.listdir("out") == []
