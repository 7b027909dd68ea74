"""Seeded zips that are odd but valid, and a comparison of what cuvet and Python's zipfile, which is pip's, read."""
import io
import posixpath
import random
import struct
import warnings
import zipfile

from tests.support.build import write, zip_bytes
from tests.support.layouts import mark_in, marked, marks
from tests.support.run import scan

NAMES = ["a", "b", "d/a", "d/e/b", "./a", "d//a", "caf\u00e9", "with space", "a/", "d/", "PK"]
METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2]
SCRIPT = b"#!/usr/bin/env python3\n"


class Pipe(io.BytesIO):
    """zipfile puts a member's sizes after its data when it cannot seek."""

    def seek(self, *where):
        raise OSError


def _add_members(rng, archive):
    for _ in range(rng.randrange(1, 5)):
        member = zipfile.ZipInfo(rng.choice(NAMES))
        member.compress_type = rng.choice(METHODS)
        member.comment = rng.choice([b"", b"a comment", zip_bytes({})])
        member.extra = rng.choice([b"", struct.pack("<HH", 0xD935, 300) + bytes(300)])
        data = rng.choice([marked(f"m{rng.randrange(10 ** 6)}")] * 4 + [b"", zip_bytes({}), zip_bytes({"x": b"x"})])
        with archive.open(member, "w", force_zip64=rng.random() < 0.2) as stream:
            stream.write(data)
        if rng.random() < 0.2:
            archive.fp.write(bytes(rng.randrange(100)))
            archive.start_dir = archive.fp.tell()
    if rng.random() < 0.3:
        rng.shuffle(archive.filelist)
    archive.comment = rng.choice([b"", b"a comment", b"x" * 65535])


def odd_zip(seed):
    rng = random.Random(seed)
    out = rng.choice([io.BytesIO, io.BytesIO, Pipe])()
    script = rng.choice([None, None, None, "counted in the offsets", "put before"])
    out.write(SCRIPT if script == "counted in the offsets" else b"")
    with zipfile.ZipFile(out, "w") as archive:
        _add_members(rng, archive)
    out = io.BytesIO(out.getvalue())
    for _ in range(rng.choice([0, 0, 1, 2])):
        with zipfile.ZipFile(out, "a") as archive:
            archive.start_dir = out.seek(0, io.SEEK_END)
            _add_members(rng, archive)
    padding = b"" if archive.comment else bytes(rng.choice([0, 0, 1, 512]))
    return (SCRIPT if script == "put before" else b"") + out.getvalue() + padding


def _as_pip_reads(path):
    with zipfile.ZipFile(path) as archive:
        files = {posixpath.normpath(each.filename): archive.read(each)
                 for each in archive.infolist() if not each.is_dir()}
    return {f"{path}!/{name}": mark_in(data) for name, data in files.items() if b"_Z8k" in data}


def compare_with_zipfile(seeds):
    """Asserts that both find the same binaries in each zip, and that cuvet calls none damaged. Returns their number."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Duplicate name")
        paths = [write(f"zips/{seed}", odd_zip(seed)) for seed in seeds]
    expected = {name: mark for path in paths for name, mark in _as_pip_reads(path).items()}
    assert marks(scan(*paths)) == expected
    return len(expected)
