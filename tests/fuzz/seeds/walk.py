import zipfile
import zlib

from tests.support import archives
from tests.support.build import DIRECTORY, Hardlink, Symlink, tar, zip_bytes

FILES = {"a": b"first", "a_name_longer_than_sixteen": b"second " * 200}


def seeds():
    plain = tar({**FILES, "d": DIRECTORY, "s": Symlink("a"), "h": Hardlink("a"), "\u00e9" * 60: b"pax"})[:7168]
    payload = archives.cpio([("a", b"", 1, 2), ("b", b"shared", 1, 2)])
    yield from (plain, zip_bytes(FILES), zip_bytes(FILES, zipfile.ZIP_STORED), b"#!/bin/sh\n" + zip_bytes(FILES))
    yield from (archives.ar(FILES), archives.ar(FILES, bsd=True), archives.rpm(payload), archives.zip_quine())
    yield from (archives.sparse_tar("s", 9000, {512: b"x" * 512, 8000: b"y"}), zip_bytes(FILES)[:-30])
    yield archives.raw_zip({"a": archives.deflated(plain)}, {"alias": "a"})
    yield tar({"z": zip_bytes({"t": plain}), "r": archives.rpm(payload)})
    for compress in archives.COMPRESSORS.values():
        yield from (compress(plain), archives.rpm(compress(payload)))
    for method, name in (12, "bzip2"), (93, "zstd"), (95, "xz"):
        packed = archives.COMPRESSORS[name](plain)
        yield archives.raw_zip({"a": archives.Raw(packed, len(plain), zlib.crc32(plain), method)})
